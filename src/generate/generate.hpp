#pragma once

#include <cstdint>

#include "cluster/cluster.hpp"
#include "zipper/commands.hpp"

namespace zipper {

/// Collective. Writes made-up rows, the same and in the same order at any rank count, and returns their
/// count. Throws `Exit::usage` for an unknown kind or a size out of range.
int64_t write_generated(Cluster& cluster, const Generate& options);

}  // namespace zipper
