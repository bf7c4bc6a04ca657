#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/format.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "table/compaction.hpp"
#include "table/scan.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const Rollback& command) {
  const Day last_day = parse_day_option(command.to, "--to");
  return change_table(
      cluster, command.table, Transaction::Mode::change, command.dry_run, [&](Transaction& transaction) {
        Version next = transaction.base();
        require_history(next);
        // The snapshots that go are the last of their chain, so no stored difference changes.
        std::vector<Tag> later;
        for (const Batch& batch : next.contents.live_batches()) {
          if (batch.date <= last_day) continue;
          if (batch.kind == BatchKind::import) {
            fail(Exit::refused,
                 "the table was imported with changes up to {}, and cannot be rolled back before that; "
                 "'zipper export --as-of {}' shows that day",
                 date_text(batch.date), date_text(last_day));
          }
          later.push_back(batch.tag);
        }
        const std::string batches = count_of(std::ssize(later), "batch", "batches");
        if (!later.empty()) {
          retire(next.contents, later);
          transaction.commit(next, std::format("roll back {} to {}", batches, date_text(last_day)));
        }
        compact_if_due(transaction);
        return Outcome{std::format("removed {} dated after {}", batches, date_text(last_day)),
                       "",
                       {{"batches_removed", later.size()}}};
      });
}

}  // namespace zipper
