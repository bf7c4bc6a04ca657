#pragma once

// Help and completion, both made from the catalogue.

#include <string>

#include "cli/request/invocation.hpp"

namespace zipper::cli {

std::string general_help();
/// Such as `zipper rollback TABLE --to DATE [OPTIONS]`.
std::string usage_line(const Invocation& invocation);
std::string command_help(const Invocation& invocation);
/// A script for bash to source.
std::string bash_completion();

}  // namespace zipper::cli
