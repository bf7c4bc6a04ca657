#include <numeric>

#include "base/text.hpp"
#include "commands/commands.hpp"
#include "table/compaction.hpp"
#include "table/scan.hpp"
#include "wide/state/folding.hpp"

namespace zipper {
namespace {

bool is_compact(const Contents& contents) {
  if (is_wide(contents)) return is_compact_state(contents);
  return contents.segments.empty() || (contents.segments.size() == 1 && contents.dead_tags.empty() &&
                                       contents.segments[0].layout == Shape(contents).stored);
}

}  // namespace

Outcome run(Cluster& cluster, const Compact& command) {
  return change_table(
      cluster, command.table, Transaction::Mode::change, command.dry_run, [&](Transaction& transaction) {
        const Contents before = transaction.base().contents;
        if (is_compact(before)) return Outcome{"the table is already compact"};
        std::vector<size_t> all(before.segments.size());
        std::iota(all.begin(), all.end(), 0);
        if (!command.dry_run) is_wide(before) ? compact_state(transaction) : compact(transaction, all);
        return Outcome{
            std::format("folded {} of {} into one{}", count_of(std::ssize(all), "segment"),
                        size_text(before.file_bytes()), is_wide(before) ? " for each kind of record" : ""),
            "",
            {{"bytes_before", before.file_bytes()}, {"bytes", transaction.base().contents.file_bytes()}}};
      });
}

}  // namespace zipper
