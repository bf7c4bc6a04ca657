#pragma once

// The rules work on light references to a chunk's observations. An observation that is only implied, such as
// the delete after an imported row, then needs no row of its own.

#include <vector>

#include "column/sort.hpp"
#include "history/batch_order.hpp"
#include "history/observation.hpp"

namespace zipper {

struct Event {
  Instant instant;
  Row row;       ///< Holds the key and, unless `deleted`, the values.
  uint32_t key;  ///< The index of the key's group.
  Turn turn;
  bool deleted;
};

/// Sorted by key, then in the order of the history rules.
using Events = std::vector<Event>;

/// A chunk of observations, and what it takes to order them. It holds references.
struct Observations {
  const Chunk& chunk;
  const Roles& roles;
  const BatchOrder& order;

  /// Orders two rows by sequence, then log position.
  std::strong_ordering tiebreak(Row a, Row b) const;
  /// True if `a` comes before `b`, of the same key.
  bool before(const Event& a, const Event& b) const {
    if (a.instant != b.instant) return a.instant < b.instant;
    if (!roles.tiebreak.empty() && (a.turn == b.turn || !order.is_snapshot(std::max(a.turn, b.turn)))) {
      if (const auto tie = tiebreak(a.row, b.row); tie != 0) return tie < 0;
    }
    return a.turn < b.turn;
  }
  /// True if two rows are equal in every tracked and ignored column.
  bool same_values(Row a, Row b) const;
  /// Where a row fresh from an input came from.
  int64_t origin(Row row) const { return chunk.columns.back().values<int64_t>()[row]; }

  /// One event for each row.
  Events events() const { return events(group_by_key(chunk, roles.key)); }
  Events events(const Groups& groups) const;
  Events merge(const Events& a, const Events& b) const;
  /// The first `columns` columns of the events as a chunk of their own. A delete keeps no values.
  Chunk materialize(const Events& events, size_t columns) const;
};

/// Removes the events of one batch, and returns them.
Events extract(Events& events, Turn turn);

}  // namespace zipper
