#pragma once

#include "cli/request/request.hpp"

namespace zipper::cli {

/// Reads the arguments after the program's name, and the job file that they name. Throws `Exit::usage`.
Request read_command_line(const Names& arguments);

}  // namespace zipper::cli
