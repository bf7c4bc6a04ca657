#pragma once

// Only a batch's last row for each key and day can ever show, so only that is exchanged and stored.

#include <optional>
#include <utility>

#include "history/events.hpp"

namespace zipper {

/// Keeps the last event of each key and day, of one batch whose rows have origins. In a change log the later
/// line wins a tie. Elsewhere a tie between rows that differ keeps the first two, since more of the batch may
/// yet settle it: reducing parts and then their results gives the same as reducing the whole.
void reduce(const Observations& observations, Events& events, bool change_log);

/// The two rows of the earliest tie that `reduce` left.
std::optional<std::pair<Row, Row>> find_conflict(const Observations& observations, const Events& events);

}  // namespace zipper
