#pragma once

#include "cli/launcher/placement.hpp"
#include "cli/request/request.hpp"

namespace zipper::cli {

/// Replaces this process with the rank program. Throws `Exit::system` where that cannot be started.
[[noreturn]] void become_rank(const Request& request);

/// Runs the request on ranks of its own, and returns the exit code. One rank on this host needs no mpirun,
/// and replaces this process. Throws `Exit::system` where a rank is lost.
int launch(Request request, const Placement& placement);

}  // namespace zipper::cli
