#include "formats/input/probe.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/input/change_log.hpp"
#include "formats/input/header.hpp"
#include "formats/input/limits.hpp"
#include "formats/input/log_message.hpp"
#include "formats/input/signature.hpp"
#include "formats/input/text_window.hpp"
#include "formats/input/typed_share.hpp"

namespace zipper {
namespace {

constexpr size_t kSampleBytes = 16 << 10;

std::string extension_of(std::string_view path) {
  for (const std::string_view packed : {".gz", ".zst", ".zstd", ".bz2"}) {
    if (path.ends_with(packed)) path.remove_suffix(packed.size());
  }
  return fold_name(path.substr(std::min(path.find_last_of("./"), path.size())));
}

InputFormat json_format_of(std::string_view sample) {
  constexpr int kSearchedLines = 8;  // A log may start with heartbeats and tombstones.
  LogMessageReader reader;
  for (int line = 0; line < kSearchedLines && !sample.empty(); ++line) {
    const size_t end = std::min(sample.find('\n'), sample.size());
    if (const auto format = reader.recognise(sample.substr(0, end))) return *format;
    sample = trim(sample.substr(end));
  }
  return InputFormat::jsonl;
}

InputFormat text_format_of(const std::string& path, std::string_view sample, const InputSettings& settings) {
  const std::string extension = extension_of(path);
  if (has_name(Names{".csv", ".tsv"}, extension)) return InputFormat::csv;
  const std::string_view text = trim(sample);
  const bool looks_like_json = text.starts_with('{') && settings.options.names.empty() && !settings.delimiter;
  if (looks_like_json || has_name(Names{".json", ".jsonl", ".ndjson"}, extension))
    return json_format_of(text);
  const bool has_hive_delimiter = text.substr(0, text.find('\n')).find('\1') != std::string_view::npos;
  return has_hive_delimiter ? InputFormat::hive : InputFormat::csv;
}

/// Bad records are left for the reading itself to refuse.
std::vector<InputColumn> json_columns(InputFormat format, std::string_view sample,
                                      const InputSettings& settings) {
  JsonFindings findings;
  Records ignored;
  make_json_parser(format, settings, {}, findings)
      ->parse({.text = sample, .limit = std::min(sample.size(), kSampleBytes)}, ignored);
  return std::move(findings.columns);
}

/// Long enough to hold a title, a header and a row, if the file has them.
void fill_sample(TextWindow& window, const std::string& path) {
  constexpr int kLeastLineEnds = 8;
  for (size_t bytes = kSampleBytes;; bytes *= 2) {
    window.fill(std::min(bytes, kMaxRowBytes + 1));
    window.end_line('\n');
    int line_ends = 0;
    const std::string_view text = window.text();
    for (const char c : text.substr(std::min(text.find_first_not_of("\r\n"), text.size()))) {
      if ((c == '\n' || c == '\r') && ++line_ends == kLeastLineEnds) return;
    }
    if (window.is_last() || (bytes > kMaxRowBytes && line_ends > 0)) return;
    if (bytes > kMaxRowBytes) {
      fail(Exit::refused, "{}: the first row is longer than the limit of {}", printable(path),
           size_text(kMaxRowBytes));
    }
  }
}

void check_columns(const std::string& path, const std::vector<InputColumn>& columns) {
  if (columns.size() > kMaxColumns) {
    fail(Exit::refused, "{} has more than the limit of {}", printable(path), count_of(kMaxColumns, "column"));
  }
  std::unordered_set<std::string> names;
  for (const InputColumn& column : columns) {
    if (!column.name.empty() && !names.insert(fold_name(column.name)).second) {
      fail(Exit::refused,
           "{} has two columns named {}; give them different names, or give --names if it has no header",
           printable(path), quote(column.name));
    }
  }
}

Layout probe_typed(const std::string& path, InputFormat format, const InputSettings& settings) {
  const std::unique_ptr<Source> source = open_source(format, path, settings);
  Layout layout{.format = format, .open_end = source->open_end(), .columns = source->columns()};
  for (size_t i = 0; i < layout.columns.size(); ++i) {
    std::string& name = layout.columns[i].name;
    name = settings.column_name(trim(name).empty() ? std::format("column{}", i + 1) : name);
  }
  check_columns(path, layout.columns);
  return layout;
}

}  // namespace

void probe_text(const std::string& path, std::string_view sample, const InputSettings& settings,
                Layout& layout) {
  const bool is_blank = settings.format == InputFormat::hive ? sample.empty() : trim(sample).empty();
  if (is_blank && settings.options.names.empty()) return;
  layout.format = settings.format && !is_typed(*settings.format) ? *settings.format
                                                                 : text_format_of(path, sample, settings);
  if (is_json(layout.format)) {
    layout.columns = json_columns(layout.format, sample, settings);
  } else {
    read_header(path, sample, settings, layout);
  }
  check_columns(path, layout.columns);
}

Layout probe(const FileRange& file, const InputSettings& settings) {
  if (settings.options.batches) return probe_typed(file.path, InputFormat::batches, settings);
  const Signature signature = read_signature(file, settings);
  if (signature.typed_format) return probe_typed(file.path, *signature.typed_format, settings);
  TextWindow window(file.path, signature.coding, 0, file.end);
  fill_sample(window, file.path);
  if (window.text().starts_with("\xef\xbb\xbf")) window.drop(3);
  Layout layout{.coding = signature.coding, .data_begin = window.place()};
  probe_text(file.path, window.text(), settings, layout);
  return layout;
}

}  // namespace zipper
