#pragma once

// An observation says that at some instant a key had certain values, or was deleted.

#include <compare>
#include <cstdint>
#include <vector>

#include "column/calendar.hpp"
#include "column/column.hpp"

namespace zipper {

/// A day and a tick within it. Tick 0 is the very start of the day, where only imported rows lie; a time of
/// day is 1 plus the microseconds that have really passed since midnight. So instants sort as UTC does, and
/// reading a table needs no time zone.
using Instant = int64_t;

inline constexpr int kTickBits = 38;
/// 38 hours, later than the end of the longest day, and round so that it compresses well.
inline constexpr int64_t kLastTick = int64_t{1} << (kTickBits - 1);

constexpr Instant instant_at(Day day, int64_t tick) { return (Instant{day} << kTickBits) + tick; }
constexpr Instant end_of(Day day) { return instant_at(day, kLastTick); }
constexpr Day day_of(Instant instant) { return static_cast<Day>(instant >> kTickBits); }
constexpr int64_t tick_of(Instant instant) { return instant - instant_at(day_of(instant), 0); }
constexpr bool is_imported(Instant instant) { return tick_of(instant) == 0; }

/// Names a batch within its table, and is never reused.
using Tag = int32_t;

constexpr int32_t mark_of(Tag tag, bool deleted) { return tag * 2 + (deleted ? 1 : 0); }
constexpr Tag tag_in(int32_t mark) { return mark >> 1; }
constexpr bool deleted_in(int32_t mark) { return (mark & 1) != 0; }

// The columns of a chunk of observations. Rows fresh from an input have one more at the end, their origin.
inline constexpr size_t kHashColumn = 0;
inline constexpr size_t kInstantColumn = 1;
inline constexpr size_t kMarkColumn = 2;
inline constexpr size_t kFirstValueColumn = 3;

/// What each value column is to the history rules, by its index in a chunk of observations.
struct Roles {
  std::vector<size_t> key;
  std::vector<size_t> tracked;
  std::vector<size_t> ignored;
  std::vector<size_t> tiebreak;  ///< The sequence, then a change log's position.
};

}  // namespace zipper
