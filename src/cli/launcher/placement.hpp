#pragma once

#include <cstdint>
#include <optional>

#include "cli/request/invocation.hpp"

namespace zipper::cli {

/// The ranks that a launcher starts by itself.
struct Placement {
  std::optional<int64_t> ranks = 1;  ///< Nothing leaves it to mpirun, which fills the Slurm allocation.
  bool in_allocation = false;
  bool on_this_host = true;
};

/// `-n`, else the Slurm allocation, else as many ranks as the cores and the work justify.
Placement place_ranks(const Invocation& invocation);

}  // namespace zipper::cli
