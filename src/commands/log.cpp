#include <chrono>
#include <format>

#include "base/text.hpp"
#include "column/format.hpp"
#include "commands/commands.hpp"
#include "store/directory.hpp"

namespace zipper {
namespace {

void list_versions(const Version& newest, Outcome& outcome) {
  Facts& versions = outcome.facts["versions"] = Facts::array();
  outcome.report += "version  committed (UTC)      action\n";
  for (int64_t number = newest.ledger.oldest_kept; number <= newest.number; ++number) {
    const Version version = read_manifest(newest.directory, number);
    const std::chrono::sys_seconds time{std::chrono::seconds(version.unix_seconds)};
    versions.push_back(
        {{"version", number}, {"time", std::format("{:%FT%TZ}", time)}, {"action", version.action}});
    outcome.report += std::format("{:>7}  {:%F %T}  {}\n", number, time, printable(version.action));
  }
}

void list_batches(const std::vector<Batch>& batches, Outcome& outcome) {
  Facts& listed = outcome.facts["batches"] = Facts::array();
  if (!batches.empty()) outcome.report += "\ndate        kind              keys   stored rows  batch\n";
  for (const Batch& batch : batches) {
    listed.push_back({{"id", batch.id},
                      {"date", date_text(batch.date)},
                      {"kind", kind_name(batch.kind)},
                      {"keys", batch.keys},
                      {"stored_rows", batch.stored_rows}});
    outcome.report += std::format("{}  {:<8}  {:>12}  {:>12}  {}\n", date_text(batch.date),
                                  kind_name(batch.kind), batch.keys, batch.stored_rows, printable(batch.id));
  }
}

void list_missing_dates(const std::vector<Batch>& batches, Outcome& outcome) {
  Facts& missing = outcome.facts["missing_dates"] = Facts::array();
  // An import stands for every day up to its own.
  auto batch = std::ranges::find(batches, BatchKind::import, &Batch::kind);
  if (batch == batches.end()) batch = batches.begin();
  Names gaps;
  for (; batch != batches.end() && batch + 1 != batches.end(); ++batch) {
    const Day first = batch->date + 1;
    const Day last = batch[1].date - 1;
    if (first > last || batch->date == kFirstDay) continue;
    for (Day day = first; day <= last; ++day) missing.push_back(date_text(day));
    gaps.push_back(first == last ? date_text(first)
                                 : std::format("{} to {}", date_text(first), date_text(last)));
  }
  if (!gaps.empty()) outcome.report += std::format("\nmissing dates\n  {}\n", join(gaps, "\n  "));
}

}  // namespace

Outcome run(Cluster& cluster, const Log& command) {
  const Version newest = load_version(cluster, command.table);
  Outcome outcome{.facts = {{"version", newest.number}}};
  cluster.on_root([&] {
    const std::vector<Batch> batches = newest.contents.live_batches();
    list_versions(newest, outcome);
    list_batches(batches, outcome);
    list_missing_dates(batches, outcome);
  });
  return outcome;
}

}  // namespace zipper
