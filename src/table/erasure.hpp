#pragma once

#include <string>

#include "store/transaction.hpp"
#include "table/erased_keys.hpp"

namespace zipper {

/// Makes `next`, and through it every older version, read `rewritten` in place of `original`.
void replace_segment(Version& next, const Segment& original, const Segment& rewritten);

/// Collective. Proposes every key for which some segment of `all` holds `value` in the column.
void propose_where(Cluster& cluster, const Version& all, ColumnId column, const std::string& value,
                   ErasedKeys& erased);

/// Collective. Rewrites each segment of `all` that holds an erased key, and makes `next` and all older
/// versions read the new one. A dry run only counts. Returns the count of observations removed.
int64_t remove_erased(Transaction& transaction, const Version& all, const ErasedKeys& erased, Version& next);

}  // namespace zipper
