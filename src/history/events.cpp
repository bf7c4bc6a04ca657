#include "history/events.hpp"

#include <cctype>

#include "column/compare.hpp"
#include "column/gather.hpp"

namespace zipper {
namespace {

/// Counters and fixed-width ids that are kept as text must still order by value: 9 before 10.
std::strong_ordering compare_sequence_text(std::string_view a, std::string_view b) {
  const auto length_if_word = [](std::string_view text) {
    const auto plain = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
    return std::ranges::all_of(text, plain) ? text.size() : SIZE_MAX;
  };
  return std::pair(length_if_word(a), a) <=> std::pair(length_if_word(b), b);
}

}  // namespace

std::strong_ordering Observations::tiebreak(Row a, Row b) const {
  for (const size_t index : roles.tiebreak) {
    const Column& column = chunk[index];
    const bool texts = column.type().kind == Kind::string && !column.is_null(a) && !column.is_null(b);
    const auto tie =
        texts ? compare_sequence_text(column.text(a), column.text(b)) : compare(column, a, column, b);
    if (tie != 0) return tie;
  }
  return std::strong_ordering::equal;
}

bool Observations::same_values(Row a, Row b) const {
  return compare(chunk, a, chunk, b, roles.tracked) == 0 && compare(chunk, a, chunk, b, roles.ignored) == 0;
}

Events Observations::events(const Groups& groups) const {
  const std::span<const Instant> instants = chunk[kInstantColumn].values<Instant>();
  const std::span<const int32_t> marks = chunk[kMarkColumn].values<int32_t>();
  Events events(groups.order.size());
  uint32_t key = 0;
  for (size_t at = 0; at < events.size(); ++at) {
    const Row row = groups.order[at];
    events[at] = {instants[row], row, key, order.turn_of(tag_in(marks[row])), deleted_in(marks[row])};
    key += at + 1 == groups.starts[key + 1] ? 1 : 0;
  }
  // Most keys are already in order, and finding the others takes one well-predicted branch an event.
  for (size_t at = 1; at < events.size(); ++at) {
    const Event& event = events[at];
    const int suspect =
        (event.key == events[at - 1].key ? 1 : 0) & (event.instant <= events[at - 1].instant ? 1 : 0);
    if (suspect == 0) continue;
    const Row begin = groups.starts[event.key];
    at = groups.starts[event.key + 1];
    sort_few(std::span(events).subspan(begin, at - begin),
             [&](const Event& a, const Event& b) { return before(a, b); });
  }
  return events;
}

Events Observations::merge(const Events& a, const Events& b) const {
  Events both(a.size() + b.size());
  std::ranges::merge(a, b, both.begin(), [&](const Event& x, const Event& y) {
    return x.key != y.key ? x.key < y.key : before(x, y);
  });
  return both;
}

Chunk Observations::materialize(const Events& events, size_t columns) const {
  std::vector<Instant> instants(events.size());
  std::vector<int32_t> marks(events.size());
  Rows rows(events.size());
  Rows value_rows(events.size());
  for (size_t at = 0; at < events.size(); ++at) {
    const Event& event = events[at];
    instants[at] = event.instant;
    marks[at] = mark_of(order.tag_of(event.turn), event.deleted);
    rows[at] = event.row;
    value_rows[at] = event.deleted ? kNoRow : event.row;
  }
  std::vector<size_t> always{kHashColumn};
  std::vector<size_t> values;
  for (size_t column = kFirstValueColumn; column < columns; ++column) {
    const bool needed =
        std::ranges::count(roles.key, column) + std::ranges::count(roles.tiebreak, column) > 0;
    (needed ? always : values).push_back(column);
  }
  Chunk result{std::vector<Column>(columns)};
  result.columns[kInstantColumn] = Column::of(Kind::int64, instants);
  result.columns[kMarkColumn] = Column::of(Kind::int32, marks);
  const auto place = [&](const std::vector<size_t>& indexes, const Chunk& taken) {
    for (size_t i = 0; i < indexes.size(); ++i) result.columns[indexes[i]] = taken[i];
  };
  place(always, take(chunk.select(always), rows));
  if (!values.empty()) place(values, take_or_null(chunk.select(values), value_rows));
  return result;
}

Events extract(Events& events, Turn turn) {
  Events extracted(events.size() + 1);
  size_t taken = 0;
  size_t left = 0;
  for (const Event event : events) {
    extracted[taken] = event;
    events[left] = event;
    taken += event.turn == turn ? 1 : 0;
    left += event.turn == turn ? 0 : 1;
  }
  extracted.resize(taken);
  events.resize(left);
  return extracted;
}

}  // namespace zipper
