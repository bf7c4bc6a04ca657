#include "formats/output/plan.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/delimiter.hpp"

namespace zipper {
namespace {

const Names& format_names() {
  static const Names names = {"csv", "tsv", "hive", "jsonl", "h5", "parquet", "orc"};
  return names;
}

std::optional<OutputFormat> format_named(std::string_view name) {
  std::string folded = fold_name(name);
  if (folded == "hdf5") folded = "h5";
  if (folded == "ndjson") folded = "jsonl";
  const auto found = std::ranges::find(format_names(), folded);
  if (found == format_names().end()) return std::nullopt;
  return static_cast<OutputFormat>(found - format_names().begin());
}

OutputFormat choose_format(const OutputOptions& options) {
  if (!options.format.empty()) {
    if (const auto format = format_named(options.format)) return *format;
    fail(Exit::usage, "--format takes one of {}, not {}{}", join(format_names()), quote(options.format),
         suggest(options.format, format_names()));
  }
  const std::filesystem::path path(options.path);
  const std::string extension = (path.has_filename() ? path : path.parent_path()).extension();
  if (const auto format = format_named(extension.empty() ? "" : extension.substr(1))) return *format;
  std::error_code ignored;
  if (options.path.empty() || is_standard_output(options) || is_parts_directory(options) ||
      std::filesystem::is_other(path, ignored)) {
    return OutputFormat::csv;
  }
  fail(Exit::usage,
       "cannot tell the format of {}; end its name with .csv, .tsv, .jsonl, .h5, .parquet or .orc, or give "
       "--format",
       printable(options.path));
}

}  // namespace

OutputPlan::OutputPlan(const OutputOptions& options, OutputLayout rows)
    : layout(std::move(rows)), dates_as_text(options.dates_as_text) {
  std::error_code ignored;
  if (!is_parts_directory(options) && std::filesystem::is_directory(options.path, ignored)) {
    fail(Exit::usage, "{} is a directory; name a file, or end the path with / to write part files",
         printable(options.path));
  }
  if (!options.partition_by.empty() && !is_parts_directory(options)) {
    fail(Exit::usage, "--partition-by writes a directory; give -o a path that ends with /");
  }
  if (has_name(Names{".gz", ".zst", ".bz2", ".xz", ".zip"},
               std::filesystem::path(options.path).extension().string())) {
    fail(Exit::usage,
         "zipper does not compress text, so it cannot write {}; pipe its output to the compressor, or write "
         ".parquet or .orc",
         printable(options.path));
  }
  format = choose_format(options);
  if (format == OutputFormat::tsv) delimiter = '\t';
  if (format == OutputFormat::hive) delimiter = '\1';
  if (options.delimiter.empty()) return;
  if (format > OutputFormat::hive) {
    fail(Exit::usage, "--output-delimiter is for csv, tsv and hive output, not {}", format_name());
  }
  delimiter = parse_delimiter("--output-delimiter", options.delimiter);
  if (delimiter == '\\' || delimiter == 'N') {
    fail(Exit::usage, "--output-delimiter cannot be a character of \\N, which spells NULL");
  }
}

std::string OutputPlan::format_name() const { return format_names()[static_cast<size_t>(format)]; }

bool is_standard_output(const OutputOptions& options) {
  return !options.sink && (options.path.empty() || options.path == "-" || options.path == "/dev/stdout");
}

bool is_parts_directory(const OutputOptions& options) { return options.path.ends_with('/'); }

void refuse_value(const OutputPlan& plan, size_t column, std::string_view value, std::string_view problem) {
  fail(Exit::refused, "{} output cannot hold a value of the column {}: {} {}", plan.format_name(),
       quote(plan.layout.schema[column].name), quote(value), problem);
}

}  // namespace zipper
