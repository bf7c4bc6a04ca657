#include "formats/output/cells.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "column/format.hpp"

namespace zipper {
namespace {

/// The compiler maps this to SSE2 or NEON.
using Bytes16 [[gnu::vector_size(16)]] = uint8_t;

/// `test` takes sixteen bytes at once. `text` is followed by `kSlackBytes`.
template <class Test>
bool has_byte(std::string_view text, Test test) {
  constexpr Bytes16 kPlaces = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const auto test_at = [&](size_t at) {
    Bytes16 bytes;
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    return test(bytes);
  };
  const size_t whole = text.size() / 16 * 16;
  auto found = test_at(whole) & (kPlaces < static_cast<uint8_t>(text.size() - whole));
  for (size_t at = 0; at < whole; at += 16) found |= test_at(at);
  return std::bit_cast<Uint128>(found) != 0;
}

// These tests take one byte or sixteen.
auto breaks_hive(uint8_t delimiter) {
  return [delimiter](auto c) { return (c == delimiter) | (c == '\n') | (c == '\r'); };
}
auto breaks_csv(uint8_t delimiter) {
  return [delimiter](auto c) { return breaks_hive(delimiter)(c) | (c == '"'); };
}
constexpr auto breaks_json = [](auto c) { return (c < ' ') | (c == '"') | (c == '\\'); };

constexpr std::string_view kNull = "\\N";

std::string_view bytes_of(const Column& text) { return text.raw(0, text.size()); }

bool has_empty_string(const Column& text) {
  const int32_t* offsets = text.offsets();
  uint32_t empty = 0;
  for (size_t row = 0; row < text.size(); ++row) empty += offsets[row] == offsets[row + 1] ? 1 : 0;
  return empty > 0 && empty > text.count_nulls();
}

constexpr auto put_plain = [](char* out, std::string_view text) {
  copy_with_slack(out, text.data(), text.size());
  return out + text.size();
};

template <class T, class Test>
void refuse_any(const OutputPlan& plan, size_t column, const Column& values, Test test,
                std::string_view problem) {
  const std::span<const T> all = values.values<T>();
  uint32_t found = 0;  // Counted without a branch, so that the compiler makes vector code.
  for (const T value : all) found += test(value) ? 1 : 0;
  if (found == 0) return;
  refuse_value(plan, column, to_text(values, std::ranges::find_if(all, test) - all.begin()), problem);
}

void refuse_unspellable(const OutputPlan& plan, size_t column, const Column& values) {
  constexpr std::string_view kTooEarly = "is before the year 1; write parquet, orc or h5";
  const Kind kind = values.type().kind;
  if (kind == Kind::date) {
    refuse_any<Day>(plan, column, values, [](Day day) { return day < kFirstDay; }, kTooEarly);
  } else if (kind == Kind::timestamp) {
    refuse_any<int64_t>(
        plan, column, values, [](int64_t at) { return at < kFirstDay * kMicrosPerDay; }, kTooEarly);
  } else if (kind == Kind::float64 && plan.format == OutputFormat::jsonl) {
    refuse_any<double>(
        plan, column, values, [](double value) { return !std::isfinite(value); },
        "is not a JSON number; write another format");
  }
}

}  // namespace

char* put_csv_quoted(char* out, std::string_view text) {
  *out++ = '"';
  for (const char c : text) {
    out[0] = out[1] = c;
    out += c == '"' ? 2 : 1;
  }
  *out++ = '"';
  return out;
}

char* put_json_string(char* out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\n\r\t";
  constexpr std::string_view kLetters = "\"\\nrt";
  *out++ = '"';
  for (const char c : text) {
    if (!breaks_json(static_cast<uint8_t>(c))) {
      *out++ = c;
    } else if (const size_t known = kEscaped.find(c); known != std::string_view::npos) {
      *out++ = '\\';
      *out++ = kLetters[known];
    } else {
      out = std::format_to(out, "\\u{:04x}", static_cast<int>(c));
    }
  }
  *out++ = '"';
  return out;
}

/// `put` makes a value at most `growth` times as long, and adds two quotes. `null_text` has up to 4 bytes.
template <class Put>
Cells CellSpeller::respell(std::string_view null_text, size_t growth, Put put) {
  const Column text = text_;  // A local copy, which the stores below cannot be taken to change.
  const size_t most_bytes = bytes_of(text).size() * growth + text.size() * 4;
  ensure(most_bytes <= INT32_MAX);
  char* const first = bytes_.reserve(most_bytes);
  offsets_.resize(text.size() + 1);
  int32_t* const ends = offsets_.data() + 1;
  uint32_t null_word = 0;
  null_text.copy(reinterpret_cast<char*>(&null_word), sizeof null_word);
  char* out = first;
  for (size_t row = 0; row < text.size(); ++row) {
    if (text.is_null(row)) {
      std::memcpy(out, &null_word, sizeof null_word);
      out += null_text.size();
    } else {
      out = put(out, text.text(row));
    }
    ends[row] = static_cast<int32_t>(out - first);
  }
  return {offsets_.data(), first};
}

Cells CellSpeller::spell(const OutputPlan& plan, size_t column, const Column& values) {
  refuse_unspellable(plan, column, values);
  text_ = to_text(values);
  if (plan.format == OutputFormat::jsonl) return spell_json(values.type().kind);
  // No number, date or time holds one of the usual delimiters.
  const bool is_plain =
      !values.type().is_bytes() && std::string_view(",;|\t\1").find(plan.delimiter) != std::string_view::npos;
  return plan.format == OutputFormat::hive ? spell_hive(plan, column, is_plain)
                                           : spell_csv(plan.delimiter, is_plain);
}

Cells CellSpeller::spell_csv(char delimiter, bool is_plain) {
  const auto breaks = breaks_csv(delimiter);
  if (is_plain || (!has_byte(bytes_of(text_), [=](Bytes16 c) { return breaks(c) | (c == '\\'); }) &&
                   !has_empty_string(text_))) {
    return {text_.offsets(), text_.bytes()};
  }
  return respell("", 2, [=](char* out, std::string_view text) {
    return text.empty() || text == kNull || has_byte(text, breaks) ? put_csv_quoted(out, text)
                                                                   : put_plain(out, text);
  });
}

Cells CellSpeller::spell_hive(const OutputPlan& plan, size_t column, bool is_plain) {
  const auto breaks = breaks_hive(plan.delimiter);
  if (plan.layout.schema.size() == 1 && has_empty_string(text_)) {
    refuse_value(plan, column, "", "would be a blank line; write csv or parquet");
  }
  if (!is_plain && has_byte(bytes_of(text_), [=](Bytes16 c) { return breaks(c) | (c == '\\'); })) {
    for (size_t row = 0; row < text_.size(); ++row) {
      const std::string_view text = text_.text(row);
      if (text == kNull) refuse_value(plan, column, text, "would be read as NULL; write csv or parquet");
      if (!has_byte(text, breaks)) continue;
      refuse_value(
          plan, column, text,
          text.find_first_of("\r\n") != std::string_view::npos
              ? "holds a line break; write csv or parquet"
              : "holds the delimiter; choose another with --output-delimiter, or write csv or parquet");
    }
  }
  if (!text_.may_have_nulls()) return {text_.offsets(), text_.bytes()};
  return respell(kNull, 1, put_plain);
}

Cells CellSpeller::spell_json(Kind kind) {
  if (kind <= Kind::decimal) {
    if (!text_.may_have_nulls()) return {text_.offsets(), text_.bytes()};
    return respell("null", 1, put_plain);
  }
  const bool has_escapes = has_byte(bytes_of(text_), breaks_json);
  return respell("null", has_escapes ? 6 : 1, [=](char* out, std::string_view text) {
    if (has_escapes && has_byte(text, breaks_json)) return put_json_string(out, text);
    *out = '"';
    out = put_plain(out + 1, text);
    *out = '"';
    return out + 1;
  });
}

}  // namespace zipper
