#include "commands/arguments.hpp"

#include <array>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/builder.hpp"
#include "column/convert.hpp"
#include "table/shape.hpp"

namespace zipper {
namespace {

constexpr std::array<std::pair<char, int64_t>, 5> kUnits{
    {{'w', 604'800}, {'d', 86'400}, {'h', 3600}, {'m', 60}, {'s', 1}}};

}  // namespace

Day parse_day_option(std::string_view text, std::string_view option) {
  if (text.empty()) fail(Exit::usage, "{} is required, as in {} 2020-06-14", option, option);
  const std::optional<Day> day = parse_date(trim(text));
  if (!day) fail(Exit::usage, "{} {} is not a date; write it as 2020-06-14", option, quote(text));
  return *day;
}

int64_t parse_seconds_option(std::string_view text, std::string_view option) {
  std::string_view digits = trim(text);
  int64_t unit_seconds = 86'400;
  for (const auto [letter, length] : kUnits) {
    if (!digits.ends_with(letter)) continue;
    unit_seconds = length;
    digits.remove_suffix(1);
    break;
  }
  const std::optional<int64_t> count = parse_canonical_integer(digits);
  if (!count || *count < 0 || *count > INT32_MAX) {
    fail(Exit::usage, "{} {} is not a length of time; write it as 14d, 12h, 30m or 0s", option, quote(text));
  }
  return *count * unit_seconds;
}

std::string duration_text(int64_t seconds) {
  const auto unit =
      std::find_if(kUnits.begin() + 1, kUnits.end(), [&](auto entry) { return seconds % entry.second == 0; });
  return std::format("{}{}", seconds / unit->second, unit->first);
}

std::pair<std::string, std::string> parse_condition(std::string_view text, std::string_view option) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
    fail(Exit::usage, "{} takes COLUMN=VALUE, not {}", option, quote(text));
  }
  return {std::string(trim(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

void require_plain(std::string_view text, std::string_view option) {
  if (trim(text).empty() || printable(text) != text) {
    fail(Exit::usage, "{} {} must be UTF-8 text, not empty, with no control characters", option, quote(text));
  }
}

std::string parse_open_end(std::string_view text) {
  if (same_name(text, "null")) return "null";
  require_plain(text, "--open-end");
  // A day on which a row could really end would read back as open.
  constexpr Day kFarFuture = 47'116;  // 2099-01-01
  const std::optional<WrittenTime> time = parse_time(text);
  if (time ? day_of_micros(time->micros) < kFarFuture : !text.starts_with("9999")) {
    fail(Exit::usage,
         "--open-end {} could be taken for a real end; use 9999-12-31, 9999-99-99, 99991231, null or "
         "another day from 2099 on",
         quote(text));
  }
  return std::string(text);
}

Column parse_value(std::string_view text, Type type, std::string_view column) {
  const auto refuse = [&] {
    fail(Exit::refused, "{} is not a value of the column {}, whose type is {}", quote(text), quote(column),
         type_name(type));
  };
  ColumnBuilder builder(Kind::string);
  builder.append_text(text);
  Column value = convert(builder.finish(), type, {}, [&](Row, const std::string&) { refuse(); });
  if (value.is_null(0)) refuse();
  return value;
}

Chunk parse_keys(const Contents& contents, const Names& values) {
  const std::vector<size_t> key = key_columns(contents);
  if (values.empty() || values.size() % key.size() != 0) {
    fail(Exit::usage, "give a value for each part of the key, in the order {}; there are {}",
         printable(join(Shape(contents).key_names)), values.size());
  }
  Chunk keys;
  for (size_t part = 0; part < key.size(); ++part) {
    const TableColumn& column = contents.columns[key[part]];
    ColumnBuilder builder(column.type);
    for (size_t at = part; at < values.size(); at += key.size()) {
      builder.append_from(parse_value(values[at], column.type, column.name), 0);
    }
    keys.columns.push_back(builder.finish());
  }
  return keys;
}

}  // namespace zipper
