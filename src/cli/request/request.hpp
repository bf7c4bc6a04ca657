#pragma once

// What the launcher hands to the rank program: a command line and its job file, already read and merged.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "zipper/error.hpp"
#include "zipper/options.hpp"

namespace zipper::cli {

/// Each given option's values, by its long name. An option of pairs holds name, value, name, value...
using Settings = std::map<std::string, Names>;

/// The command that prints the versions of zipper and its libraries.
inline constexpr std::string_view kVersionCommand = "--version";

struct Request {
  /// Empty where there is nothing to run, only `reply` to print: help, or a usage error.
  std::string command;
  Settings settings;
  std::string reply;
  Exit reply_code = Exit::ok;

  // Only the launcher can tell these: mpirun gives its ranks a pseudo-terminal whatever the user has.
  bool output_is_terminal = false;
  bool error_is_terminal = false;
  /// Where the launcher that started mpirun listens; see link.hpp.
  std::string link_name;
};

/// Arguments that mpirun passes on untouched, whatever the user's text holds.
std::vector<std::string> to_arguments(const Request& request);
/// The reverse. Throws `Exit::usage` for arguments that the launcher did not make.
Request from_arguments(std::span<char* const> arguments);

}  // namespace zipper::cli
