#include "column/zone.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/parse.hpp"

namespace zipper {
namespace {

// Outside the calendar the offset stays as it was at the edge.
constexpr int64_t kEarliestMicros = (kFirstDay - int64_t{2}) * kMicrosPerDay;
constexpr int64_t kLatestMicros = (kOpenDay + int64_t{3}) * kMicrosPerDay;

int64_t micros_of(std::chrono::sys_seconds time) {
  const int64_t seconds = time.time_since_epoch().count();
  if (seconds <= kEarliestMicros / kMicrosPerSecond) return INT64_MIN;
  return seconds > kLatestMicros / kMicrosPerSecond ? INT64_MAX : seconds * kMicrosPerSecond;
}

int64_t saturating_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(std::clamp<Int128>(Int128{a} + b, INT64_MIN, INT64_MAX));
}

}  // namespace

Zone::Zone(std::string_view name) {
  if (const auto offset = parse_offset(name)) {
    periods_.push_back({INT64_MIN, INT64_MAX, *offset * kMicrosPerSecond});
    return;
  }
  try {
    zone_ = std::chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    std::vector<std::string> known;
    for (const auto& zone : std::chrono::get_tzdb().zones) known.emplace_back(zone.name());
    fail(Exit::usage, "--timezone takes a name such as Asia/Shanghai or an offset such as +08:00, not {}{}",
         quote(name), suggest(name, known));
  }
}

const Zone::Period& Zone::period_at(int64_t utc_micros) const {
  const int64_t micros = std::clamp(utc_micros, kEarliestMicros, kLatestMicros);
  const auto later = std::ranges::upper_bound(periods_, micros, {}, &Period::end);
  if (later != periods_.end() && later->begin <= micros) return *later;
  const auto info = zone_->get_info(std::chrono::sys_time{std::chrono::microseconds(micros)});
  return *periods_.insert(
      later, {micros_of(info.begin), micros_of(info.end), info.offset.count() * kMicrosPerSecond});
}

int64_t Zone::to_local(int64_t utc_micros) const {
  return saturating_add(utc_micros, period_at(utc_micros).offset);
}

int64_t Zone::to_utc(int64_t local_micros) const {
  // No offset reaches a day, so the answer is in or after the period of a day earlier.
  for (int64_t from = saturating_add(local_micros, -kMicrosPerDay);;) {
    const Period& period = period_at(from);
    const int64_t utc_micros = saturating_add(local_micros, -period.offset);
    if (utc_micros < period.end || period.end == INT64_MAX) return std::max(utc_micros, period.begin);
    from = period.end;
  }
}

}  // namespace zipper
