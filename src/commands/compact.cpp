#include <numeric>

#include "base/text.hpp"
#include "commands/commands.hpp"
#include "table/compaction.hpp"
#include "table/scan.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const Compact& command) {
  return change_table(
      cluster, command.table, Transaction::Mode::change, command.dry_run, [&](Transaction& transaction) {
        require_history(transaction.base());
        const Contents before = transaction.base().contents;
        if (before.segments.empty() || (before.segments.size() == 1 && before.dead_tags.empty() &&
                                        before.segments[0].layout == Shape(before).stored)) {
          return Outcome{"the table is already compact"};
        }
        std::vector<size_t> all(before.segments.size());
        std::iota(all.begin(), all.end(), 0);
        if (!command.dry_run) compact(transaction, all);
        return Outcome{
            std::format("folded {} of {} into one", count_of(std::ssize(all), "segment"),
                        size_text(before.file_bytes())),
            "",
            {{"bytes_before", before.file_bytes()}, {"bytes", transaction.base().contents.file_bytes()}}};
      });
}

}  // namespace zipper
