#pragma once

#include <vector>

#include "store/transaction.hpp"

namespace zipper {

/// The segments that are due to be folded into one, by rising index: any that is mostly dead, and those of a
/// size of which there are several. So a row is rewritten, and segments exist, only logarithmically often.
std::vector<size_t> segments_due(const Contents& contents);

/// Collective. Commits a version of a history table in which the given segments are one, without dead batches
/// or dropped columns.
void compact(Transaction& transaction, const std::vector<size_t>& segments);

/// Collective. Compacts whatever is due. A failure is only a warning.
void compact_if_due(Transaction& transaction);

}  // namespace zipper
