#pragma once

#include <string>

#include "formats/output.hpp"

namespace zipper {

enum class OutputFormat : uint8_t { csv, tsv, hive, jsonl, h5, parquet, orc };

/// What an output's files hold, from checked options.
struct OutputPlan {
  /// Throws `Exit::usage`.
  OutputPlan(const OutputOptions& options, OutputLayout rows);

  bool is_text() const { return format <= OutputFormat::jsonl; }
  /// As `--format` takes it.
  std::string format_name() const;

  OutputLayout layout;
  OutputFormat format = OutputFormat::csv;
  char delimiter = ',';
  bool dates_as_text = false;
};

bool is_standard_output(const OutputOptions& options);
bool is_parts_directory(const OutputOptions& options);

/// Refuses a value that the plan's format cannot hold. `problem` continues a sentence that began with it.
[[noreturn]] void refuse_value(const OutputPlan& plan, size_t column, std::string_view value,
                               std::string_view problem);

}  // namespace zipper
