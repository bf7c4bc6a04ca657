#pragma once

// Compacting a state. Each side's segments fold apart from the other's.

#include "store/transaction.hpp"
#include "wide/state/job.hpp"

namespace zipper {

/// True where no side has more than one segment.
bool is_compact_state(const Contents& contents);

/// Collective. Commits a version in which each side has one segment.
void compact_state(Transaction& transaction);

/// Collective. Folds the segments that are due, as for a history table. A failure is only a warning.
void compact_state_if_due(Transaction& transaction);

}  // namespace zipper
