#include "history/reduce.hpp"

namespace zipper {
namespace {

bool same_day(const Event& a, const Event& b) {
  return a.key == b.key && day_of(a.instant) == day_of(b.instant);
}

}  // namespace

void reduce(const Observations& observations, Events& events, bool change_log) {
  const auto origin = [&](const Event& event) { return observations.origin(event.row); };
  auto kept = events.begin();
  for (auto end = events.begin(); end != events.end();) {
    const auto begin = end++;
    while (end != events.end() && same_day(*begin, *end)) ++end;
    auto tied = end - 1;
    while (tied != begin && !observations.before(tied[-1], end[-1])) --tied;
    if (tied + 1 == end) {
      *kept++ = *tied;
      continue;
    }
    sort_few(std::span(tied, end), [&](const Event& a, const Event& b) { return origin(a) < origin(b); });
    const Event first = change_log ? end[-1] : *tied;
    const auto rival = change_log ? end : std::find_if(tied + 1, end, [&](const Event& other) {
      return other.deleted != first.deleted ||
             (!first.deleted && !observations.same_values(first.row, other.row));
    });
    *kept++ = first;
    if (rival != end) *kept++ = *rival;
  }
  events.erase(kept, events.end());
}

std::optional<std::pair<Row, Row>> find_conflict(const Observations& observations, const Events& events) {
  std::optional<std::pair<Row, Row>> earliest;
  for (size_t at = 1; at < events.size(); ++at) {
    if (!same_day(events[at - 1], events[at])) continue;
    if (!earliest || observations.origin(events[at].row) < observations.origin(earliest->second)) {
      earliest = {events[at - 1].row, events[at].row};
    }
  }
  return earliest;
}

}  // namespace zipper
