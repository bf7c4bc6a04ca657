#include "history/clock.hpp"

#include "base/text.hpp"
#include "column/format.hpp"
#include "column/parse_quickly.hpp"

namespace zipper {
namespace {

/// Keeps a wild timestamp clear of overflow, yet still out of range.
int64_t bounded(int64_t micros) {
  return std::clamp(micros, (kFirstDay - 9) * kMicrosPerDay, (kOpenDay + 9) * kMicrosPerDay);
}

}  // namespace

Instant Clock::checked(Day day, int64_t tick, Row row) const {
  if (day >= kFirstDay && day <= kOpenDay) return instant_at(day, tick);
  on_bad_(row, "is not a time in the years 1 to 9999; correct it");
  return kNoInstant;
}

Instant Clock::of_local(int64_t micros, Row row) const {
  micros = bounded(micros);
  const Day day = day_of_micros(micros);
  const int64_t midnight = day * kMicrosPerDay;
  const int64_t passed =
      rules_.zone ? rules_.zone->to_utc(micros) - rules_.zone->to_utc(midnight) : micros - midnight;
  return checked(day, std::min(passed + 1, kLastTick - 1), row);
}

Instant Clock::of_utc(int64_t micros, Row row) const {
  if (!rules_.zone) needs_zone_(row);
  micros = bounded(micros);
  const Day day = day_of_micros(rules_.zone->to_local(micros));
  const int64_t passed = micros - rules_.zone->to_utc(day * kMicrosPerDay);
  return checked(day, std::clamp<int64_t>(passed + 1, 1, kLastTick - 1), row);
}

// Each unit's numbers from 1973 to 5138 have a count of digits that no other unit has then.
Instant Clock::of_epoch(int64_t number, Row row) const {
  constexpr int64_t kMostSeconds = 100'000'000'000;
  const auto within = [&](int64_t limit) { return number > -limit && number < limit; };
  if (within(kMostSeconds)) return of_utc(number * kMicrosPerSecond, row);
  return of_utc(within(kMostSeconds * 1000) ? number * 1000 : number, row);
}

Instant Clock::of_text(std::string_view text, Row row) const {
  if (Day day = 0; quickly::date(text, day)) return end_of(day);
  if (int64_t micros = 0; quickly::timestamp(text, micros)) return of_local(micros, row);
  text = trim(text);
  if (text.empty() || (rules_.zero_dates_are_null && is_zero_date(text))) return kNoInstant;
  if (const std::optional<WrittenTime> time = parse_time(text, rules_.date_order)) {
    if (time->offset_seconds) return of_utc(time->micros - *time->offset_seconds * kMicrosPerSecond, row);
    return time->has_time ? of_local(time->micros, row) : end_of(day_of_micros(time->micros));
  }
  // Eight digits are a date that does not exist, not a moment of 1970.
  const std::optional<int64_t> number = parse_canonical_integer(text);
  if (number && text.size() != 8) return of_epoch(*number, row);
  on_bad_(row, explain_bad_value(text, Kind::timestamp, rules_));
  return kNoInstant;
}

std::vector<Instant> Clock::instants_of(const Column& times, bool zoned) const {
  std::vector<Instant> instants(times.size());
  const auto fill = [&](const auto& instant_of) {
    for (Row row = 0; row < instants.size(); ++row)
      instants[row] = times.is_null(row) ? kNoInstant : instant_of(row);
  };
  if (zoned) {
    fill([&](Row row) { return of_utc(times.values<int64_t>()[row], row); });
  } else if (times.type().kind == Kind::timestamp) {
    fill([&](Row row) { return of_local(times.values<int64_t>()[row], row); });
  } else if (times.type().kind == Kind::date) {
    fill([&](Row row) { return checked(times.values<Day>()[row], kLastTick, row); });
  } else {
    fill([&, texts = to_text(times)](Row row) { return of_text(texts.text(row), row); });
  }
  return instants;
}

}  // namespace zipper
