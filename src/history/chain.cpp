#include "history/chain.hpp"

namespace zipper {
namespace {

using Report = std::function<void(const ChainFault&)>;

/// Of rows with one start, the one with the highest sequence and then the latest end.
Event pick_one(const Observations& observations, std::span<const Event> rows, const Report& report) {
  const Event best = *std::ranges::max_element(rows, [&](const Event& a, const Event& b) {
    if (const auto tie = observations.tiebreak(a.row, b.row); tie != 0) return tie < 0;
    return std::pair(a.instant, observations.origin(b.row)) <
           std::pair(b.instant, observations.origin(a.row));
  });
  for (const Event& other : rows) {
    if (other.row == best.row) continue;
    if (observations.same_values(other.row, best.row)) {
      report({ChainFault::duplicate, other.row, best.row});
    } else {
      const bool ordered = observations.tiebreak(other.row, best.row) != 0;
      report({ordered ? ChainFault::superseded : ChainFault::ambiguous, other.row, best.row});
    }
  }
  return best;
}

/// Drops the rows that end before they start, and all but one of those that start together.
Events distinct_starts(const Observations& observations, Events rows, const Report& report) {
  std::erase_if(rows, [&](const Event& row) {
    const bool backwards = flat_end(row.instant) < day_of(row.instant);
    if (backwards) report({ChainFault::backwards, row.row, row.row});
    return backwards;
  });
  auto kept = rows.begin();
  for (auto end = rows.begin(); end != rows.end();) {
    const auto begin = end++;
    while (end != rows.end() && end->key == begin->key && day_of(end->instant) == day_of(begin->instant))
      ++end;
    *kept++ = end - begin == 1 ? *begin : pick_one(observations, {begin, end}, report);
  }
  rows.erase(kept, rows.end());
  return rows;
}

/// The day on which the key's next row starts; after the open day where it has none.
Day next_start(const Events& rows, size_t at) {
  const Event& next = rows[std::min(at + 1, rows.size() - 1)];
  const int follows = (next.key == rows[at].key ? 1 : 0) & (at + 1 < rows.size() ? 1 : 0);
  return kOpenDay + 1 + follows * (day_of(next.instant) - kOpenDay - 1);
}

bool has_faults(const Events& rows) {
  int faults = 0;
  for (size_t at = 0; at < rows.size(); ++at) {
    const Day end = flat_end(rows[at].instant);
    faults |= (end < day_of(rows[at].instant) ? 1 : 0) | (end >= next_start(rows, at) ? 1 : 0);
  }
  return faults != 0;
}

Events link(const Events& rows, const Report& report) {
  Events events;
  events.reserve(rows.size() + rows.size() / 8);
  for (size_t at = 0; at < rows.size(); ++at) {
    const Event& row = rows[at];
    const Day after = flat_end(row.instant) + 1;
    const Day next = next_start(rows, at);
    events.push_back({instant_at(day_of(row.instant), 0), row.row, row.key, row.turn, false});
    if (after < next) events.push_back({instant_at(after, 0), row.row, row.key, row.turn, true});
    if (after > next) report({ChainFault::overlap, row.row, rows[at + 1].row});
  }
  return events;
}

}  // namespace

Events chain(const Observations& observations, const Events& flat, const Report& report) {
  return has_faults(flat) ? link(distinct_starts(observations, flat, report), report) : link(flat, report);
}

}  // namespace zipper
