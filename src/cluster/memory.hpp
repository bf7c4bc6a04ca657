#pragma once

#include <cstdint>
#include <string>

namespace zipper {

/// The memory that this job may use on this node: the least of Slurm's grant, the limit of every ancestor
/// cgroup, and what the host has available. `root` is where `proc` and `sys` are.
int64_t node_memory_bytes(const std::string& root = "/");

/// One rank's share of that, less what MPI, the libraries and the page cache need.
int64_t default_budget_bytes(int64_t node_bytes, int node_ranks);

}  // namespace zipper
