// The three commands that add a batch to a table directory.

#include "commands/commands.hpp"
#include "commands/ingest/add_batch.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const Init& command) {
  return create_table(
      cluster, command.table, command.dry_run,
      {command.input, command.settings, command.batch, nullptr, "", describe_batch(command.batch)});
}

Outcome run(Cluster& cluster, const Import& command) {
  const BatchOptions none;
  return create_table(cluster, command.table, command.dry_run,
                      {command.old, command.settings, none, &command.flat, "", describe_import()});
}

Outcome run(Cluster& cluster, const Merge& command) {
  const IngestPlan plan{
      command.input, command.settings, command.batch, nullptr, "", describe_batch(command.batch)};
  return change_table(cluster, command.table, Transaction::Mode::change, command.dry_run,
                      [&](Transaction& transaction) { return add_batch(transaction, plan, command.stats); });
}

}  // namespace zipper
