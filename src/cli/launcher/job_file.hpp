#pragma once

#include <string>

#include "cli/request/invocation.hpp"

namespace zipper::cli {

/// Adds what a TOML job file says to `settings`. What they hold already wins, then the command's own section,
/// then the shared keys. Keys that only other commands take are passed over. Throws `Exit::usage`, with the
/// line, for any key that no command takes.
void add_job_file(const std::string& path, const Invocation& invocation, Settings& settings);

}  // namespace zipper::cli
