#pragma once

// Settling a staged input's events, now that each key's are on one rank, and saying what is wrong with them.

#include "commands/outcome.hpp"
#include "formats/input.hpp"
#include "history/effect.hpp"
#include "table/shape.hpp"

namespace zipper {

/// Reduces a batch to its last event for each key and day, and refuses a tie between rows that differ.
void settle_batch(const Observations& observations, Events& events, const Shape& shape, const Input& input);

/// Collective. Sums over the ranks.
KeyCounts total(Cluster& cluster, const KeyCounts& own);
void report(const KeyCounts& counts, Outcome& outcome);

/// Refuses a snapshot that is empty or deletes suspiciously many keys. `rows` is the count that its input
/// had.
void guard_snapshot(const KeyCounts& counts, int64_t rows, const Input& input);

/// Tells the user where a batch would be better merged another way.
void hint(const Cluster& cluster, const KeyCounts& counts, bool could_be_full_dump, const Settings& settings);

}  // namespace zipper
