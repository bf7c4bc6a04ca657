#pragma once

// Text to values. Nothing is rounded, truncated or guessed.

#include <cstdint>
#include <optional>
#include <string_view>

#include "column/calendar.hpp"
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
/// An integer exactly as zipper would print it: no plus sign, leading zero or space.
std::optional<int64_t> parse_canonical_integer(std::string_view text);

}  // namespace zipper
