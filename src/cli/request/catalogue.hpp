#pragma once

// Every command of the command line. To add one, write its `describe` and its entry in catalogue.cpp.

#include <span>
#include <string_view>

#include "cli/request/form.hpp"
#include "zipper/commands.hpp"

namespace zipper::cli {

struct Entry {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  Command blank;
};

std::span<const Entry> catalogue();

/// Adds the options of `command`, tied to its fields.
void describe_command(Form& form, Command& command);

}  // namespace zipper::cli
