#include "formats/input/header.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/utf8.hpp"
#include "formats/input/field_index.hpp"
#include "formats/input/limits.hpp"
#include "formats/input/listing.hpp"

namespace zipper {
namespace {

/// How many rows that are not blank are searched for the header.
constexpr size_t kSearchedRows = 64;

/// The sample as one delimiter cuts it.
struct Reading {
  Reading(std::string_view sample, Dialect with) : dialect(with) {
    index.scan(sample, dialect);
    for (size_t record = 0; record < index.records() && rows.size() < kSearchedRows; ++record) {
      if (!index.is_blank(record)) rows.push_back(record);
    }
  }
  size_t width(size_t row) const { return index.field_count(rows[row]); }
  bool is_filled(size_t row, size_t column) const { return !trim(index.value(rows[row], column)).empty(); }
  size_t filled(size_t row) const {
    size_t count = 0;
    for (size_t column = 0; column < std::min(width(row), kMaxColumns); ++column)
      count += is_filled(row, column) ? 1 : 0;
    return count;
  }
  /// A spreadsheet pads a title to the table's width.
  bool is_title(size_t row) const { return is_filled(row, 0) && filled(row) == 1; }
  /// Whether a row above this one is as wide and as full, and so belongs to the table.
  bool is_inside_table(size_t row) const {
    for (size_t above = 0; above < row; ++above) {
      if (width(above) == width(row) && width(row) > 1 && filled(above) >= filled(row)) return true;
    }
    return false;
  }
  /// Whether most of the rows below are as wide as this one.
  bool fits_below(size_t row) const {
    size_t alike = 0;
    for (size_t below = row + 1; below < rows.size(); ++below) alike += width(below) == width(row) ? 1 : 0;
    return alike * 2 > rows.size() - row - 1;
  }

  /// Whether a space or a quote follows each delimiter in this row and those below.
  bool is_spaced_from(size_t first_row) const {
    for (size_t row = first_row; row < rows.size(); ++row) {
      for (size_t column = 1; column < width(row); ++column) {
        const std::string_view field =
            FieldIndex::without_returns(index.fields()[index.first_field(rows[row]) + column]);
        const bool needs_none = field.starts_with('"') || (field.empty() && column + 1 == width(row));
        if (!field.starts_with(' ') && !needs_none) return false;
      }
    }
    return true;
  }

  Dialect dialect;
  FieldIndex index;
  std::vector<size_t> rows;  // The records that are not blank.
};

/// A row that may be the header.
struct Candidate {
  enum Evidence { names_key, fits_rows, first_row };
  Evidence evidence;
  const Reading* reading;
  size_t row;

  size_t begin() const { return reading->index.record_begin(reading->rows[row]); }
  auto rank() const { return std::tuple(evidence, begin(), ~reading->width(row)); }
};

std::optional<Candidate> row_naming_key(const Reading& reading, const InputSettings& settings,
                                        size_t last_begin) {
  const InputContext& context = settings.context;
  std::unordered_set<std::string> known;
  for (const std::string& name : context.key.empty() ? context.table_columns : context.key)
    known.insert(fold_name(name));
  for (size_t row = 0; row < reading.rows.size() && !known.empty(); ++row) {
    const Candidate candidate{Candidate::names_key, &reading, row};
    if (candidate.begin() > last_begin) break;
    for (size_t column = 0; column < std::min(reading.width(row), kMaxColumns + 1); ++column) {
      if (known.contains(fold_name(settings.column_name(reading.index.value(reading.rows[row], column))))) {
        return reading.is_inside_table(row) ? std::nullopt : std::optional(candidate);
      }
    }
  }
  return std::nullopt;
}

Candidate row_below_titles(const Reading& reading) {
  size_t row = 0;
  while (row < reading.rows.size() && reading.is_title(row)) ++row;
  if (row < reading.rows.size() && reading.width(row) > 1 && reading.fits_below(row))
    return {Candidate::fits_rows, &reading, row};
  return {Candidate::first_row, &reading, 0};
}

Candidate find_header(const std::vector<Reading>& readings, const InputSettings& settings) {
  std::optional<Candidate> best;
  const auto consider = [&](const std::optional<Candidate>& candidate) {
    if (candidate && (!best || candidate->rank() < best->rank())) best = candidate;
  };
  for (const Reading& reading : readings)
    consider(row_naming_key(reading, settings, best ? best->begin() : SIZE_MAX));
  if (best) return *best;
  for (const Reading& reading : readings) consider(row_below_titles(reading));
  return *best;
}

void take_header(const std::string& path, const Candidate& header, const InputSettings& settings,
                 Layout& layout) {
  const Reading& reading = *header.reading;
  const size_t record = reading.rows[header.row];
  layout.dialect = reading.dialect;
  layout.header = reading.index.record(record);
  layout.data_begin += static_cast<int64_t>(reading.index.record_begin(record + 1));
  if (header.row > 0) layout.title = reading.index.record(reading.rows[0]);
  if (!is_utf8(layout.header) || layout.header.find('\0') != std::string::npos) {
    fail(Exit::refused,
         "{}: the header {} is not UTF-8; name the file's encoding with --encoding, such as gbk or utf-16le",
         printable(path), quote(layout.header));
  }
  const auto& stray = reading.index.stray_text();
  if (const auto at = std::ranges::lower_bound(stray, header.begin());
      at != stray.end() && *at < reading.index.record_begin(record + 1)) {
    fail(Exit::refused, "{}: in the header {}, a name goes on after its closing quote", printable(path),
         quote(layout.header));
  }
  for (size_t column = 0; column < std::min(reading.width(header.row), kMaxColumns + 1); ++column) {
    std::string name = reading.index.value(record, column);
    for (size_t row = header.row + 1; trim(name).empty() && row < reading.rows.size(); ++row) {
      if (column < reading.width(row) && reading.is_filled(row, column))
        name = std::format("column{}", column + 1);
    }
    layout.columns.push_back({settings.column_name(name)});
  }
}

/// Takes the header, and the spaces around fields as padding if it and the rows all have them: `1, Ann`.
void take_header_and_padding(const std::string& path, std::string_view sample, const Candidate& header,
                             const InputSettings& settings, Layout& layout) {
  Dialect dialect = header.reading->dialect;
  const std::string_view line = header.reading->index.record(header.reading->rows[header.row]);
  dialect.padded =
      dialect.delimiter != ' ' && line.find(std::string{dialect.delimiter, ' '}) != std::string_view::npos;
  if (dialect.padded) {
    const Reading padded(sample, dialect);
    const Candidate same{header.evidence, &padded, header.row};
    if (same.row < padded.rows.size() && same.begin() == header.begin() && padded.width(same.row) > 1 &&
        padded.is_spaced_from(same.row)) {
      return take_header(path, same, settings, layout);
    }
  }
  take_header(path, header, settings, layout);
}

/// The table's columns, less those that the file's directories give, if that is what the rows hold.
Names names_from_table(const std::string& path, const InputSettings& settings, size_t width) {
  Names names = settings.context.table_columns;
  if (names.empty()) {
    fail(Exit::refused, "{} is Hive text, which has no header; name its columns with --names",
         printable(path));
  }
  if (names.size() == width) return names;
  for (const PathValue& directory : path_values(path)) {
    std::erase_if(names, [&](const std::string& name) {
      return same_name(name, settings.column_name(directory.name));
    });
  }
  return names.empty() ? settings.context.table_columns : names;
}

void take_names(const std::string& path, const std::vector<Reading>& readings, const InputSettings& settings,
                Layout& layout) {
  Names names = settings.options.names;
  const size_t expected = names.empty() ? settings.context.table_columns.size() : names.size();
  const Reading* best = nullptr;
  for (const Reading& reading : readings) {
    if (best == nullptr ||
        (best->width(0) != expected && (reading.width(0) == expected || reading.width(0) > best->width(0)))) {
      best = &reading;
    }
  }
  if (best != nullptr && expected > 1) layout.dialect = best->dialect;
  const bool from_table = names.empty();
  if (from_table) names = names_from_table(path, settings, best != nullptr ? best->width(0) : 0);
  for (const std::string& name : names)
    layout.columns.push_back({from_table ? name : settings.column_name(name)});
  layout.header = join(names, {&layout.dialect.delimiter, 1});
}

/// Excel's first line `sep=;`. Returns the delimiter, and takes the line off `sample`.
std::optional<char> take_separator_line(std::string_view& sample, Layout& layout) {
  const size_t end = sample.find(layout.dialect.newline);
  std::string_view line = FieldIndex::without_returns(sample.substr(0, end));
  if (line.size() == 7 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, 5);
  if (line.size() != 5 || !line.starts_with("sep=") || line[4] == '"' || (line[4] & 0x80) != 0)
    return std::nullopt;
  sample.remove_prefix(end + 1);
  layout.data_begin += static_cast<int64_t>(end + 1);
  return line[4];
}

/// Old Macintosh programs end lines with a carriage return alone.
char line_end_of(std::string_view sample) {
  bool quoted = false;
  for (size_t at = 0; at < sample.size() && (quoted || sample[at] != '\n'); ++at) {
    if (sample[at] == '"') quoted = !quoted;
    if (quoted || sample[at] != '\r') continue;
    const size_t next = sample.find_first_not_of('\r', at);
    return next != std::string_view::npos && sample[next] != '\n' ? '\r' : '\n';
  }
  return '\n';
}

}  // namespace

void read_header(const std::string& path, std::string_view sample, const InputSettings& settings,
                 Layout& layout) {
  const bool is_csv = layout.format == InputFormat::csv;
  layout.dialect = {is_csv ? ',' : '\1', is_csv ? line_end_of(sample) : '\n', is_csv};
  std::optional<char> given = is_csv ? take_separator_line(sample, layout) : std::nullopt;
  if (settings.delimiter) given = settings.delimiter;
  if (given) layout.dialect.delimiter = *given;

  std::vector<Reading> readings;
  for (const char delimiter : given || !is_csv ? std::string(1, layout.dialect.delimiter) : ",\t;|") {
    if (delimiter != layout.dialect.delimiter && sample.find(delimiter) == std::string_view::npos) continue;
    Reading reading(sample, {delimiter, layout.dialect.newline, is_csv});
    if (!reading.rows.empty()) readings.push_back(std::move(reading));
  }
  if (!is_csv || !settings.options.names.empty()) return take_names(path, readings, settings, layout);
  if (!readings.empty())
    return take_header_and_padding(path, sample, find_header(readings, settings), settings, layout);
  if (Reading(sample, layout.dialect).index.ends_in_quotes()) {
    fail(Exit::refused, "{}: the header has a quote that is never closed", printable(path));
  }
  layout.format = InputFormat::empty;
}

}  // namespace zipper
