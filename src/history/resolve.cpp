#include "history/resolve.hpp"

#include "column/compare.hpp"
#include "column/gather.hpp"

namespace zipper {
namespace {

/// A snapshot stores nothing for a key that is as the snapshot before had it, yet it overrules any delta
/// between the two. So each delta is followed by the key's state in the next snapshot.
Events with_snapshot_states(const BatchOrder& order, const Events& events) {
  const auto snapshots = order.snapshots();
  Events all;
  all.reserve(events.size() * 2);
  Event state{};
  for (size_t at = 0; at < events.size(); ++at) {
    const Event& event = events[at];
    if (at == 0 || events[at - 1].key != event.key) {
      state = event;
      state.deleted = true;
    }
    all.push_back(event);
    if (order.is_snapshot(event.turn)) {
      state = event;
      continue;
    }
    const auto snapshot =
        std::ranges::lower_bound(snapshots, event.instant, {}, &BatchOrder::Snapshot::instant);
    if (snapshot == snapshots.end()) continue;
    const bool next_comes_first = at + 1 < events.size() && events[at + 1].key == event.key &&
                                  std::pair(events[at + 1].instant, events[at + 1].turn) <=
                                      std::pair(snapshot->instant, snapshot->turn);
    if (!next_comes_first)
      all.push_back({snapshot->instant, state.row, event.key, snapshot->turn, state.deleted});
  }
  return all;
}

/// The index of the last event of each key and day.
Rows last_of_each_day(const Events& events) {
  Rows days = rows_where(events.size() - 1, [&](Row at) {
    return ((events[at].key ^ events[at + 1].key) |
            (day_of(events[at].instant) ^ day_of(events[at + 1].instant))) != 0;
  });
  days.push_back(events.size() - 1);
  return days;
}

/// For each day, whether it carries on the row of the day before it.
std::vector<uint8_t> continuations(const Observations& observations, const Events& events, const Rows& days) {
  std::vector<RowPair> pairs(days.size());
  size_t asked = 0;
  for (uint32_t day = 1; day < days.size(); ++day) {
    const Event& earlier = events[days[day - 1]];
    const Event& later = events[days[day]];
    // Of two imported rows the second starts a row whether it differs or not.
    const int64_t not_both_imported = tick_of(earlier.instant) | tick_of(later.instant);
    const uint32_t apart = (earlier.key ^ later.key) | (earlier.deleted ? 1 : 0) | (later.deleted ? 1 : 0);
    pairs[asked] = {earlier.row, later.row, day};
    asked += (apart == 0 ? 1 : 0) & (not_both_imported != 0 ? 1 : 0);
  }
  pairs.resize(asked);
  keep_equal(observations.chunk, observations.roles.tracked, pairs);

  std::vector<uint8_t> continues(days.size());
  std::vector<RowPair> imported;
  for (const RowPair& pair : pairs) {
    continues[pair.label] = 1;
    // A day on which an imported row equals the imported row before it starts a row, whoever won the day.
    size_t at = days[pair.label - 1];
    const Event& first = events[at + 1];
    if (!is_imported(first.instant) || first.deleted) continue;
    while (at > 0 && events[at].key == first.key && !is_imported(events[at].instant)) --at;
    if (events[at].key == first.key && is_imported(events[at].instant) && !events[at].deleted) {
      imported.push_back({events[at].row, first.row, pair.label});
    }
  }
  keep_equal(observations.chunk, observations.roles.tracked, imported);
  for (const RowPair& pair : imported) continues[pair.label] = 0;
  return continues;
}

std::vector<State> states_of(const Observations& observations, const Events& events) {
  const Rows days = last_of_each_day(events);
  const std::vector<uint8_t> continues = continuations(observations, events, days);
  std::vector<State> states(days.size());
  size_t count = 0;
  for (size_t day = 0; day < days.size(); ++day) {
    const Event& event = events[days[day]];
    const Event& next = events[days[std::min(day + 1, days.size() - 1)]];
    const bool last = next.key != event.key || day + 1 == days.size();
    const Day end = last ? kOpenDay : day_of(next.instant) - 1;
    if (continues[day] != 0) {
      states[count - 1].row = event.row;  // For the last values of the ignored columns.
      states[count - 1].end = end;
    } else {
      states[count] = {event.row, event.key, day_of(event.instant), end};
      count += event.deleted ? 0 : 1;
    }
  }
  states.resize(count);
  return states;
}

}  // namespace

std::vector<State> resolve(const Observations& observations, const Events& events) {
  if (events.empty()) return {};
  const BatchOrder& order = observations.order;
  if (order.snapshots().empty() || !order.has_deltas()) return states_of(observations, events);
  return states_of(observations, with_snapshot_states(order, events));
}

void keep_day(std::vector<State>& states, Day day) {
  size_t kept = 0;
  for (const State state : states) {
    states[kept] = state;
    kept += (state.start <= day ? 1 : 0) & (day <= state.end ? 1 : 0);
  }
  states.resize(kept);
}

Chunk rows_of(const Chunk& observations, std::span<const size_t> columns, std::span<const State> states) {
  Rows rows(states.size());
  std::vector<Day> starts(states.size()), ends(states.size());
  for (size_t i = 0; i < states.size(); ++i) {
    rows[i] = states[i].row;
    starts[i] = states[i].start;
    ends[i] = states[i].end;
  }
  Chunk result = take(observations.select(columns), rows);
  result.columns.push_back(Column::of(Kind::date, starts));
  result.columns.push_back(Column::of(Kind::date, ends));
  return result;
}

}  // namespace zipper
