#pragma once

#include <optional>
#include <string>

#include "cli/request/catalogue.hpp"

namespace zipper::cli {

/// One command with the options that all commands take. The form points into the other fields.
struct Invocation {
  /// Throws `Exit::usage`, with a suggestion, for an unknown command.
  explicit Invocation(std::string_view name);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;

  /// Sets the fields. Throws `Exit::usage` for a bad value or a missing required option.
  void fill(const Settings& settings);
  bool prints_rows() const {
    return form.rows_path != nullptr && (form.rows_path->empty() || *form.rows_path == "-");
  }

  const Entry& entry;
  Command command;
  std::optional<int64_t> ranks;
  int64_t memory_bytes = 0;
  std::string scratch;
  std::string job_file;
  bool json = false;
  bool quiet = false;
  Form form;
};

}  // namespace zipper::cli
