#pragma once

// The times in an input, as instants of a table.

#include <string>
#include <vector>

#include "column/convert.hpp"
#include "history/observation.hpp"

namespace zipper {

inline constexpr Instant kNoInstant = INT64_MIN;

class Clock {
 public:
  /// `needs_zone` is called, and must throw, for an epoch or zoned time where `rules` has no zone.
  Clock(const ValueRules& rules, std::function<void(Row)> needs_zone, OnBadValue on_bad)
      : rules_(rules), needs_zone_(std::move(needs_zone)), on_bad_(std::move(on_bad)) {}

  /// Takes text, dates (the end of that day), timestamps (in UTC if `zoned`) and epoch numbers in seconds,
  /// milliseconds or microseconds. A NULL, a blank and a bad value give `kNoInstant`.
  std::vector<Instant> instants_of(const Column& times, bool zoned) const;
  Instant of_text(std::string_view text, Row row) const;

 private:
  Instant of_local(int64_t micros, Row row) const;
  Instant of_utc(int64_t micros, Row row) const;
  Instant of_epoch(int64_t number, Row row) const;
  Instant checked(Day day, int64_t tick, Row row) const;

  const ValueRules& rules_;
  std::function<void(Row)> needs_zone_;
  OnBadValue on_bad_;
};

}  // namespace zipper
