#include "formats/input/json_lines.hpp"

#include <format>

#include "base/text.hpp"
#include "formats/input/limits.hpp"

namespace zipper {
namespace {

/// Sparse records of a wide table take far more room as cells than as text.
constexpr size_t kCellsPerPiece = 32 << 10;
constexpr size_t kMaxCellsPerLine = 8 << 20;

}  // namespace

JsonLinesParser::JsonLinesParser(const InputSettings& settings, Schema wanted, JsonFindings& findings)
    : settings_(settings),
      wanted_(std::move(wanted)),
      findings_(findings),
      reader_([this](const std::string& path, char first) { return choose(path, first); }) {
  for (size_t slot = 0; slot < wanted_.size(); ++slot) slots_.emplace(fold_name(wanted_[slot].name), slot);
  for (const std::string& path : settings.context.json_paths) {
    for (size_t dot = 0; (dot = path.find('.', dot + 1)) != std::string::npos;)
      parents_.insert(fold_name(path.substr(0, dot)));
  }
}

std::optional<size_t> JsonLinesParser::slot_of(std::string_view path) const {
  const auto found = slots_.find(fold_name(settings_.column_name(path)));
  return found != slots_.end() ? std::optional(found->second) : std::nullopt;
}

JsonReader::Use JsonLinesParser::choose(const std::string& path, char first) {
  if (!settings_.context.json_paths.empty()) return {slot_of(path), parents_.contains(fold_name(path))};
  const std::string name = settings_.column_name(path);
  if (fold_name(name).empty()) throw BadRecord({}, "a member has no name; give it one with --rename :NAME");
  if (met_.insert(fold_name(name)).second) {
    if (met_.size() > kMaxColumns) {
      throw BadRecord(
          {}, std::format("the records have more than the limit of {}", count_of(kMaxColumns, "column")),
          true);
    }
    const bool nested = (first == '{' || first == '[') && !is_encoded_value(path);
    findings_.columns.push_back({.name = name, .unreadable = nested ? "is nested" : ""});
  }
  return {slot_of(path)};
}

size_t JsonLinesParser::parse(const TextPiece& piece, Records& out) {
  cells_.clear();
  reader_.release();
  size_t begin = 0;
  while (begin < piece.limit && cells_.size() < kCellsPerPiece) {
    const Origin origin = piece.origin + static_cast<Origin>(begin);
    const size_t end = piece.text.find('\n', begin);
    if (std::min(end, piece.text.size()) - begin > kMaxRowBytes) {
      out.flaws.push_back(oversized_row(origin));
      break;
    }
    if (end == std::string_view::npos) break;
    std::string_view line = piece.text.substr(begin, end - begin);
    if (!line.starts_with('{')) line = trim(line.substr(line.starts_with("\xef\xbb\xbf") ? 3 : 0));
    if (!line.empty()) read_checked(line, origin, out);
    begin = end + 1;
  }
  return begin;
}

void JsonLinesParser::read_checked(std::string_view line, Origin origin, Records& out) {
  const size_t cells = cells_.size();
  const size_t rows = out.origins.size();
  try {
    read_line(line, origin, out);
    for (size_t cell = cells; line.size() > kMaxFieldBytes && cell < cells_.size(); ++cell) {
      if (cells_[cell].size() > kMaxFieldBytes)
        out.flaws.push_back(oversized_field(origin, wanted_[cell % wanted_.size()].name));
    }
  } catch (const BadRecord& bad) {
    cells_.resize(cells);
    out.origins.resize(rows);
    if (out.events.size() > rows) out.events.resize(rows);
    out.flaws.push_back({origin, bad.column, bad.what(), bad.fatal});
  }
}

void JsonLinesParser::read_line(std::string_view line, Origin origin, Records& out) {
  const std::span<std::string_view> row = add_row(origin, out);
  reader_.read(line, row);
  for (const size_t slot : reader_.nested()) refuse_nested(slot, row[slot]);
}

std::span<std::string_view> JsonLinesParser::add_row(Origin origin, Records& out) {
  if (cells_.size() > kMaxCellsPerLine) {
    throw BadRecord(
        {}, std::format("the line holds more than the limit of {}", count_of(kMaxCellsPerLine, "value")),
        true);
  }
  out.origins.push_back(origin);
  cells_.resize(cells_.size() + wanted_.size(), kNullText);
  return std::span(cells_).last(wanted_.size());
}

void JsonLinesParser::refuse_nested(size_t slot, std::string_view json) const {
  throw BadRecord(wanted_[slot].name, quote(json) + " is nested; leave the column out with --skip");
}

void JsonLinesParser::texts(size_t column, std::span<std::string_view> out) {
  for (size_t row = 0; row < out.size(); ++row) out[row] = cells_[row * wanted_.size() + column];
}

}  // namespace zipper
