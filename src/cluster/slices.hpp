#pragma once

// Walking a rank's share of sorted runs, in slices that hold whole keys.

#include <functional>
#include <vector>

#include "cluster/cluster.hpp"
#include "cluster/stripes.hpp"
#include "column/sorted_run.hpp"

namespace zipper {

/// Small enough to stay in cache, but with enough rows from each of `runs` to copy them quickly.
int64_t slice_bytes(const Cluster& cluster, size_t runs);

/// Calls `visit` with slices that hold all of this rank's rows of `runs`, as `Slicer` does, and reports the
/// progress. After each round of `stripes` every rank calls `end_round`.
void for_each_slice(
    Cluster& cluster, const Stripes& stripes, std::vector<SortedRun> runs,
    const std::function<void(const Chunk& slice)>& visit, const std::function<void()>& end_round = [] {});

/// Sorted runs, and what is known of them beforehand.
struct Runs {
  std::vector<SortedRun> runs;
  std::vector<Type> types;
  int64_t bytes = 0;  ///< Roughly, on all ranks together.
};

/// Like `for_each_slice`, for two kinds of rows that are cut at the same hashes. Either slice may have no
/// rows. With `left_leads`, the right is not read where the left has none.
void for_each_pair(
    Cluster& cluster, const Stripes& stripes, Runs left, Runs right, bool left_leads,
    const std::function<void(const Chunk& left, const Chunk& right)>& visit,
    const std::function<void()>& end_round = [] {});

}  // namespace zipper
