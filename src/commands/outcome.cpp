#include "commands/outcome.hpp"

#include <format>

namespace zipper {

Outcome change_table(Cluster& cluster, const std::string& table, Transaction::Mode mode, bool dry_run,
                     const std::function<Outcome(Transaction&)>& body) {
  Outcome outcome;
  Transaction::run(cluster, table, mode, dry_run, [&](Transaction& transaction) {
    outcome = body(transaction);
    const std::optional<int64_t> committed = transaction.committed();
    outcome.facts["version"] = transaction.base().number;
    outcome.facts["committed_version"] = committed ? Facts(*committed) : Facts();
    outcome.facts["segments"] = transaction.base().contents.segments.size();
    outcome.facts["dry_run"] = dry_run;
    if (committed) outcome.message += std::format(" (version {})", *committed);
    if (dry_run) outcome.message = "dry run, nothing written: " + outcome.message;
  });
  return outcome;
}

}  // namespace zipper
