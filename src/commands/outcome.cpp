#include "commands/outcome.hpp"

#include <format>

#include "base/text.hpp"

namespace zipper {

void report_left_out(const std::map<std::string, int64_t>& counts, Outcome& outcome) {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : counts) {
    outcome.facts[reason] = outcome.facts.value(reason, int64_t{0}) + count;
    std::string words = reason;
    std::ranges::replace(words, '_', ' ');
    if (count > 0) parts.push_back(count_of(count, words, words));
  }
  if (!parts.empty()) outcome.message += "; left out: " + join(parts);
}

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
