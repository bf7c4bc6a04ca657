#pragma once

#include "commands/ingest/plan.hpp"
#include "commands/outcome.hpp"

namespace zipper {

/// Collective. Adds an input to a table as one batch, commits, and compacts what is due. A batch that the
/// table already has changes nothing. `plan.batch` needs its id, date and kind.
Outcome add_batch(Transaction& transaction, IngestPlan plan, bool stats);

/// Collective. The same for the first batch. On a table that exists it succeeds only as a rerun.
Outcome create_table(Cluster& cluster, const std::string& table, bool dry_run, const IngestPlan& plan);

}  // namespace zipper
