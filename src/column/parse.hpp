#pragma once

// Text to values. Nothing is rounded, truncated or guessed.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "column/calendar.hpp"
#include "column/type.hpp"
#include "column/zone.hpp"

namespace zipper {

enum class DateOrder { ymd, dmy, mdy };

/// How an input spells its values.
struct ValueRules {
  std::optional<Zone> zone;  ///< Zoned times become wall-clock times here, and are refused without it.
  DateOrder date_order = DateOrder::ymd;
  bool zero_dates_are_null = false;
  bool decimal_comma = false;
};

/// A date or time as it was written.
struct WrittenTime {
  int64_t micros = 0;  ///< On the wall clock.
  bool has_time = false;
  std::optional<int32_t> offset_seconds;  ///< East of UTC.
};

/// Any usual spelling of a date, with or without a time and an offset.
std::optional<WrittenTime> parse_time(std::string_view text, DateOrder order = DateOrder::ymd);
/// A date, or a time with no offset at midnight.
std::optional<Day> parse_date(std::string_view text, DateOrder order = DateOrder::ymd);
/// `Z`, `UTC`, `+08`, `+0800` or `+08:00`, in seconds east of UTC.
std::optional<int32_t> parse_offset(std::string_view text);
/// MySQL's `0000-00-00`, with or without a time of zeros.
bool is_zero_date(std::string_view text);

/// An integer exactly as zipper would print it: no plus sign, leading zero or space.
std::optional<int64_t> parse_canonical_integer(std::string_view text);
/// The same, but `1.0` and `-0` pass too. An exponent does not: it marks a number that a spreadsheet has
/// rounded.
std::optional<int64_t> parse_integer(std::string_view text, char point = '.');
/// The unscaled value, if `type` holds the number exactly.
std::optional<Int128> parse_decimal(std::string_view text, Type type, char point = '.');
/// Nothing for a number out of range, or with digits that a float64 would not give back.
std::optional<double> parse_float(std::string_view text, char point = '.');
/// Whether this is a finite number of any size.
bool is_number(std::string_view text, char point = '.');
/// `true`, `false`, `1` or `0`, in any letter case.
std::optional<bool> parse_bool(std::string_view text);
/// Bytes as they are, or as `\xHH`. Nothing for any other backslash.
std::optional<std::string> parse_binary(std::string_view text);

}  // namespace zipper
