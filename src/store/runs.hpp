#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cluster/cluster.hpp"
#include "column/sorted_run.hpp"
#include "store/version.hpp"

namespace zipper {

/// Says whether a block with these hashes is needed. An empty filter needs all.
using BlockFilter = std::function<bool(HashRange)>;

/// Needs only the blocks that may hold one of the hashes.
BlockFilter blocks_holding(std::vector<Hash> hashes);

/// Collective. One run for each of `segments`, with the columns of `layout`.
std::vector<SortedRun> open_segments(Cluster& cluster, const Version& version,
                                     std::span<const Segment> segments, const StoredLayout& layout,
                                     const BlockFilter& needed = {});

}  // namespace zipper
