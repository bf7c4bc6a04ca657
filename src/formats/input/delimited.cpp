#include "formats/input/delimited.hpp"

#include <algorithm>
#include <cstring>
#include <format>

#include "base/text.hpp"
#include "column/utf8.hpp"
#include "formats/input/field_index.hpp"
#include "formats/input/limits.hpp"

namespace zipper {
namespace {

constexpr std::string_view kQuoteRemedy = "close the quote, and double any quote inside it";

class DelimitedParser : public RecordParser {
 public:
  DelimitedParser(const Layout& layout, const std::optional<std::string>& null_text)
      : layout_(layout), null_text_(null_text) {
    for (size_t column = 0; column < layout.columns.size(); ++column) {
      if (layout.columns[column].name.empty()) unnamed_.push_back(column);
    }
  }

  size_t parse(const TextPiece& piece, Records& out) override {
    piece_ = piece;
    index_.scan(piece.text, layout_.dialect);
    rows_.clear();
    content_end_ = piece.text.find_last_not_of("\r\n") + 1;
    has_backslash_ = piece.text.find('\\') != std::string_view::npos;
    const bool all_suspect = !unnamed_.empty() || !index_.stray_text().empty() ||
                             !is_utf8(piece.text.substr(0, index_.record_begin(index_.records())));
    size_t record = 0;
    for (; record < index_.records() && index_.record_begin(record) < piece.limit; ++record) {
      if (all_suspect || is_suspect(record)) [[unlikely]] {
        if (awaits_more(record)) return index_.record_begin(record);
        if (is_passed_over(record)) continue;
        if (auto flaw = flaw_in(record)) {
          out.flaws.push_back(std::move(*flaw));
          if (out.flaws.back().fatal) return index_.record_begin(record);
          continue;
        }
      }
      rows_.push_back(index_.first_field(record));
      out.origins.push_back(origin_of(record));
    }
    return record > 0 ? index_.record_begin(record) : judge_unfinished(out);
  }

  void texts(size_t column, std::span<std::string_view> out) override {
    const bool is_last = column + 1 == layout_.columns.size();
    if (null_text_) {
      cut(column, is_last, out, [&](std::string_view text) { return text == *null_text_; });
    } else if (layout_.dialect.quoted && !has_backslash_) {
      cut(column, is_last, out, [](std::string_view text) { return text.empty(); });
    } else {
      cut(column, is_last, out, [empty_is_null = layout_.dialect.quoted](std::string_view text) {
        const bool starts_as_mark = std::memcmp(text.data(), "\\N", 2) == 0;
        const bool marked = (text.size() == 2) & starts_as_mark;
        return marked | (text.empty() & empty_is_null);
      });
    }
    if (index_.has_quotes()) unquote(out);
  }

 private:
  Origin origin_of(size_t record) const {
    return piece_.origin + static_cast<Origin>(index_.record_begin(record));
  }
  std::string name_of(size_t column) const {
    const bool named = column < layout_.columns.size() && !layout_.columns[column].name.empty();
    return named ? layout_.columns[column].name : std::to_string(column + 1);
  }

  /// A quick test that passes almost all good records, and no other.
  bool is_suspect(size_t record) const {
    const std::string_view text = index_.record(record);
    const char first = *text.data();
    return index_.field_count(record) != layout_.columns.size() || text.size() - 1 >= kMaxFieldBytes ||
           first == layout_.dialect.delimiter || first == ' ' || first == '\t' || repeats_header(text);
  }

  bool repeats_header(std::string_view text) const {
    if (text.starts_with('\xef') && text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    return layout_.columns.size() > 1 && text.starts_with(layout_.header[0]) && text == layout_.header;
  }

  // With no quoting, an empty line may be the end of a value that held a newline, unless the file ends there.
  bool is_empty_hive_line(size_t record) const {
    return !layout_.dialect.quoted && layout_.columns.size() > 1 && index_.record(record).empty();
  }
  bool only_line_ends_follow(size_t record) const { return content_end_ <= index_.record_begin(record); }
  bool awaits_more(size_t record) const {
    return is_empty_hive_line(record) && !piece_.is_last && piece_.text.size() <= kMaxRowBytes &&
           only_line_ends_follow(record);
  }
  bool is_passed_over(size_t record) const {
    if (layout_.dialect.quoted) return index_.is_blank(record);
    return is_empty_hive_line(record) && only_line_ends_follow(record);
  }

  std::optional<Flaw> flaw_in(size_t record) const {
    const std::string_view text = index_.record(record);
    const Origin origin = origin_of(record);
    if (text.size() > kMaxRowBytes) return oversized_row(origin);
    if (auto flaw = flaw_in_fields(record)) return flaw;
    if (index_.field_count(record) != layout_.columns.size()) {
      return bad_value(origin, {}, text,
                       std::format("has {}, not {}; {}", count_of(index_.field_count(record), "field"),
                                   layout_.columns.size(), miscount_remedy()));
    }
    if (repeats_header(text)) {
      return bad_value(origin, {}, text,
                       "repeats the names of the columns; remove the line, or give joined files one by one");
    }
    for (const size_t column : unnamed_) {
      if (const std::string value = index_.value(record, column); !trim(value).empty()) {
        return bad_value(origin, name_of(column), value,
                         "is in a column that has no name; name it in the header");
      }
    }
    return std::nullopt;
  }

  std::optional<Flaw> flaw_in_fields(size_t record) const {
    const std::string_view text = index_.record(record);
    const auto stray = std::ranges::lower_bound(index_.stray_text(), index_.record_begin(record));
    const size_t stray_at = stray == index_.stray_text().end() ? SIZE_MAX : *stray;
    const bool valid = is_utf8(text);
    std::optional<Flaw> flaw;
    for (size_t column = 0; column < index_.field_count(record); ++column) {
      const size_t field = index_.first_field(record) + column;
      const std::string_view value = index_.fields()[field];
      if (value.size() > kMaxFieldBytes) return oversized(record, column, value);
      if (flaw) continue;
      if (stray_at < index_.field_begin(field + 1)) {
        flaw = bad_value(origin_of(record), name_of(column), value,
                         std::format("goes on after its closing quote; {}", kQuoteRemedy));
        // A quote that was never closed may have swallowed good rows.
        flaw->fatal = text.find(layout_.dialect.newline) != std::string_view::npos;
      } else if (!valid && !is_utf8(value)) {
        flaw = invalid_text(origin_of(record), name_of(column), value);
      }
    }
    return flaw;
  }

  Flaw oversized(size_t record, size_t column, std::string_view value) const {
    Flaw flaw = oversized_field(origin_of(record), name_of(column));
    if (layout_.dialect.quoted && value.starts_with('"')) flaw.problem += "; its quote may never be closed";
    return flaw;
  }

  std::string_view miscount_remedy() const {
    return layout_.dialect.quoted
               ? "put quotes around a value that holds the delimiter or a newline, or check --delimiter"
               : "a value here cannot hold the delimiter or a newline; else check --delimiter and --names";
  }

  /// For a piece that does not hold one whole record.
  size_t judge_unfinished(Records& out) const {
    const size_t column = index_.open_field();
    const std::string_view value = piece_.text.substr(index_.field_begin(column));
    if (value.size() > kMaxFieldBytes) {
      out.flaws.push_back(oversized(0, column, value));
    } else if (piece_.text.size() > kMaxRowBytes) {
      out.flaws.push_back(oversized_row(piece_.origin));
    } else if (piece_.is_last) {
      out.flaws.push_back(bad_value(piece_.origin, name_of(column), trim(value),
                                    std::format("has a quote that is never closed; {}", kQuoteRemedy)));
      out.flaws.back().fatal = trim(value).find(layout_.dialect.newline) != std::string_view::npos;
      return piece_.text.size();
    }
    return 0;
  }

  template <class IsNull>
  void cut(size_t column, bool is_last, std::span<std::string_view> out, IsNull is_null) const {
    const FieldIndex::Fields fields = index_.fields();
    const uint32_t* first_field = rows_.data();
    const bool padded = layout_.dialect.padded;
    for (std::string_view& cell : out) {
      std::string_view text = fields[*first_field++ + column];
      if (is_last) text = FieldIndex::without_returns(text);
      if (padded) text = FieldIndex::without_padding(text);
      // NULLs come at random, so a branch would often be mispredicted.
      const size_t null = -static_cast<size_t>(is_null(text));
      const auto address = reinterpret_cast<size_t>(text.data());
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      cell = {reinterpret_cast<const char*>((address & ~null) |
                                            (reinterpret_cast<size_t>(kNullText.data()) & null)),
              text.size() & ~null};
    }
  }

  void unquote(std::span<std::string_view> texts) {
    char* room = nullptr;
    for (std::string_view& text : texts) {
      if (!text.starts_with('"')) continue;
      text = {text.data() + 1, text.size() - 2};
      if (!index_.has_doubled_quotes() || text.find('"') == std::string_view::npos) continue;
      if (room == nullptr) room = undoubled_.reserve(piece_.text.size());
      text = {room, copy_undoubled(text, room)};
      room += text.size();
    }
  }

  const Layout& layout_;
  std::optional<std::string> null_text_;
  std::vector<size_t> unnamed_;
  TextPiece piece_;
  FieldIndex index_;
  size_t content_end_ = 0;
  bool has_backslash_ = false;
  std::vector<uint32_t> rows_;  // The first field of each.
  ByteSink undoubled_;
};

}  // namespace

std::unique_ptr<RecordParser> make_delimited_parser(const Layout& layout,
                                                    const std::optional<std::string>& null_text) {
  return std::make_unique<DelimitedParser>(layout, null_text);
}

}  // namespace zipper
