#include <ctime>

#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "store/sweep.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const Vacuum& command) {
  return change_table(
      cluster, command.table, Transaction::Mode::change, command.dry_run, [&](Transaction& transaction) {
        Version next = transaction.base();
        const int64_t retain_seconds = command.retain.empty()
                                           ? next.ledger.retain_seconds
                                           : parse_seconds_option(command.retain, "--retain");
        int64_t oldest =
            cluster.max(cluster.is_root() ? oldest_to_keep(next, retain_seconds, std::time(nullptr)) : 0);
        const int64_t expired = oldest - next.ledger.oldest_kept;
        if (expired > 0) {
          if (retain_seconds == 0) ++oldest;  // This commit supersedes the newest version too.
          next.ledger.oldest_kept = oldest;
          transaction.commit(next, std::format("vacuum the versions before {}", oldest));
        }
        transaction.sweep_all();
        const int64_t freed_bytes = transaction.freed_bytes();
        return Outcome{
            std::format("removed {} and freed {}", count_of(expired, "old version"), size_text(freed_bytes)),
            "",
            {{"versions_removed", expired}, {"oldest_kept", oldest}, {"bytes_freed", freed_bytes}}};
      });
}

}  // namespace zipper
