#include "formats/output/aligned.hpp"

#include <utf8proc.h>

#include "base/text.hpp"
#include "column/format.hpp"

namespace zipper {
namespace {

constexpr std::string_view kBold = "\033[1m";
constexpr std::string_view kDim = "\033[2m";
constexpr std::string_view kChanged = "\033[1;33m";
constexpr std::string_view kReset = "\033[0m";

/// A longer value pushes the rest of its own line aside, and leaves the other lines alone.
constexpr size_t kWidestColumn = 60;
constexpr int64_t kTimelineWidth = 24;

/// `text` is valid UTF-8.
size_t width_of(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    text.remove_prefix(utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                        std::ssize(text), &code_point));
    width += utf8proc_charwidth(code_point);
  }
  return width;
}

std::string repeat(std::string_view text, size_t count) {
  std::string out;
  for (size_t i = 0; i < count; ++i) out += text;
  return out;
}

bool is_number(Type type) { return type.kind >= Kind::int32 && type.kind <= Kind::decimal; }

/// A bar for each row, on one scale from the first start to the last change.
std::vector<std::string> timeline(std::span<const Day> starts, std::span<const Day> ends) {
  int64_t first = kOpenDay;
  int64_t last = kFirstDay;
  for (size_t row = 0; row < starts.size(); ++row) {
    first = std::min<int64_t>(first, starts[row]);
    last = std::max<int64_t>(last, ends[row] == kOpenDay ? starts[row] : ends[row]);
  }
  const auto position = [&](int64_t day) {
    return (day - first) * kTimelineWidth / std::max<int64_t>(last + 1 - first, 1);
  };
  std::vector<std::string> bars;
  for (size_t row = 0; row < starts.size(); ++row) {
    const bool is_open = ends[row] == kOpenDay;
    const int64_t begin = position(starts[row]);
    const int64_t end = is_open ? kTimelineWidth : position(int64_t{ends[row]} + 1);
    bars.push_back("  " + repeat(" ", begin) + repeat("━", std::max<int64_t>(end - begin, 1)) +
                   (is_open ? "▶" : ""));
  }
  return bars;
}

}  // namespace

AlignedTable::AlignedTable(OutputLayout layout, bool color) : layout_(std::move(layout)), color_(color) {
  for (const Field& field : layout_.schema) {
    std::string name = printable(field.name);
    const size_t width = width_of(name);
    header_.push_back({std::move(name), width, kBold});
  }
}

bool AlignedTable::has_timeline() const {
  return !layout_.timeline_key_columns.empty() && layout_.start_column && layout_.end_column;
}

std::vector<AlignedTable::Line> AlignedTable::spell(const Chunk& page) const {
  std::vector<Line> lines(page.size());
  for (size_t column = 0; column < page.columns.size(); ++column) {
    const Column text = column == layout_.end_column ? end_dates_to_text(page[column], layout_.open_end)
                                                     : to_text(page[column]);
    for (size_t row = 0; row < page.size(); ++row) {
      std::string shown = text.is_null(row) ? "NULL" : printable(text.text(row));
      const size_t width = width_of(shown);
      lines[row].push_back({std::move(shown), width, text.is_null(row) ? kDim : ""});
    }
  }
  return lines;
}

void AlignedTable::mark_changes(const Chunk& page, std::vector<Line>& lines) const {
  for (size_t row = row_above_.empty() ? 1 : 0; row < page.size(); ++row) {
    const auto differs = [&](size_t column) {
      const Column& above = (row == 0 ? row_above_ : page)[column];
      const size_t at = row == 0 ? 0 : row - 1;
      return above.is_null(at) != page[column].is_null(row) || above.raw(at, 1) != page[column].raw(row, 1);
    };
    if (std::ranges::any_of(layout_.timeline_key_columns, differs)) continue;
    for (size_t column = 0; column < page.columns.size(); ++column) {
      if (column == layout_.start_column || column == layout_.end_column || !differs(column)) continue;
      Cell& cell = lines[row][column];
      cell = {"*" + cell.text, cell.width + 1, kChanged};
    }
  }
}

void AlignedTable::print(const Line& line, std::string_view suffix, std::string& out) const {
  for (size_t column = 0; column < line.size(); ++column) {
    const Cell& cell = line[column];
    const size_t padding = widths_[column] - std::min(cell.width, widths_[column]);
    const bool to_right = is_number(layout_.schema[column].type);
    out.append((column > 0 ? 2 : 0) + (to_right ? padding : 0), ' ');
    if (color_ && !cell.style.empty()) {
      out.append(cell.style).append(cell.text).append(kReset);
    } else {
      out += cell.text;
    }
    if (!to_right && (column + 1 < line.size() || !suffix.empty())) out.append(padding, ' ');
  }
  out.append(suffix) += '\n';
}

std::string AlignedTable::render(const Chunk& page) {
  std::vector<Line> lines = spell(page);
  std::vector<std::string> bars(page.size());
  if (has_timeline() && !page.empty()) {
    mark_changes(page, lines);
    bars = timeline(page[*layout_.start_column].values<Day>(), page[*layout_.end_column].values<Day>());
    row_above_ = page.slice(page.size() - 1, 1);
  }
  std::vector<size_t> widths = widths_;
  widths.resize(header_.size());
  Line rule;
  for (size_t column = 0; column < widths.size(); ++column) {
    size_t& width = widths[column];
    width = std::max(width, header_[column].width);
    for (const Line& line : lines) width = std::max(width, std::min(line[column].width, kWidestColumn));
    rule.push_back({std::string(width, '-'), width, kDim});
  }
  std::string out;
  if (widths != widths_) {
    if (!std::exchange(widths_, widths).empty()) out += '\n';
    print(header_, "", out);
    print(rule, "", out);
  }
  for (size_t row = 0; row < lines.size(); ++row) print(lines[row], bars[row], out);
  return out;
}

}  // namespace zipper
