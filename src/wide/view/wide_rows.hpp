#pragma once

#include "wide/state/records.hpp"

namespace zipper {

/// Collective. Sends a state's wide rows of `days` to `sink`, in an order that is the same at any rank count.
/// With `unmatched` they are instead the orders that have no detail, and the details whose order has not
/// come, with NULLs for the other side; such a detail counts for its own day.
void read_wide_rows(Cluster& cluster, const WideTable& table, const Version& version, const Days& days,
                    bool unmatched, const Sink& sink);

/// Roughly the memory that those rows need.
int64_t wide_bytes(const WideTable& table, const Contents& contents, const Days& days);

}  // namespace zipper
