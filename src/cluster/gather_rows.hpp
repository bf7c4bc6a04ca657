#pragma once

#include <span>
#include <vector>
#include "cluster/cluster.hpp"
#include "column/column.hpp"

namespace zipper {

/// Collective. The few rows that each rank gives, on every rank.
Chunk all_gather_rows(Cluster& cluster, std::span<const Type> types, std::vector<Chunk> own);

}  // namespace zipper
