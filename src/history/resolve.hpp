#pragma once

#include <vector>

#include "history/events.hpp"

namespace zipper {

/// A row of the zipper table.
struct State {
  Row row;  ///< The observation that holds its values.
  uint32_t key;
  Day start;
  Day end;
};

/// Turns each key's events into its rows, oldest first. A snapshot's events are its difference from the
/// snapshot before.
std::vector<State> resolve(const Observations& observations, const Events& events);

/// Keeps the rows that were true on `day`.
void keep_day(std::vector<State>& states, Day day);

/// The given columns of the states' observations, then their start and end dates.
Chunk rows_of(const Chunk& observations, std::span<const size_t> columns, std::span<const State> states);

}  // namespace zipper
