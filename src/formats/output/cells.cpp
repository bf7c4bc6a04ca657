#include "formats/output/cells.hpp"

#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "column/format.hpp"

namespace zipper {
namespace {

/// Written without branches, so that the compiler makes vector code of it.
template <class Values, class Test>
bool holds_for_any(const Values& values, Test test) {
  uint8_t found = 0;
  for (const auto value : values) found |= static_cast<uint8_t>(test(value));
  return found != 0;
}

auto breaks_hive(char delimiter) {
  return [delimiter](char c) { return (c == delimiter) | (c == '\n') | (c == '\r'); };
}
auto breaks_csv(char delimiter) {
  return [delimiter](char c) { return breaks_hive(delimiter)(c) | (c == '"'); };
}
constexpr auto breaks_json = [](char c) {
  return (static_cast<uint8_t>(c) < ' ') | (c == '"') | (c == '\\');
};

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
  if (!holds_for_any(all, test)) return;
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
    if (!breaks_json(c)) {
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
  if (is_plain || (!holds_for_any(bytes_of(text_), [=](char c) { return breaks(c) | (c == '\\'); }) &&
                   !has_empty_string(text_))) {
    return {text_.offsets(), text_.bytes()};
  }
  return respell("", 2, [=](char* out, std::string_view text) {
    return text.empty() || text == kNull || holds_for_any(text, breaks) ? put_csv_quoted(out, text)
                                                                        : put_plain(out, text);
  });
}

Cells CellSpeller::spell_hive(const OutputPlan& plan, size_t column, bool is_plain) {
  const auto breaks = breaks_hive(plan.delimiter);
  if (plan.layout.schema.size() == 1 && has_empty_string(text_)) {
    refuse_value(plan, column, "", "would be a blank line; write csv or parquet");
  }
  if (!is_plain && holds_for_any(bytes_of(text_), [=](char c) { return breaks(c) | (c == '\\'); })) {
    for (size_t row = 0; row < text_.size(); ++row) {
      const std::string_view text = text_.text(row);
      if (text == kNull) refuse_value(plan, column, text, "would be read as NULL; write csv or parquet");
      if (!holds_for_any(text, breaks)) continue;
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
  if (holds_for_any(bytes_of(text_), breaks_json)) return respell("null", 6, put_json_string);
  return respell("null", 1, [](char* out, std::string_view text) {
    *out = '"';
    out = put_plain(out + 1, text);
    *out = '"';
    return out + 1;
  });
}

}  // namespace zipper
