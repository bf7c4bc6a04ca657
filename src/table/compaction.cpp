#include "table/compaction.hpp"

#include <bit>
#include <map>

#include "base/text.hpp"
#include "store/directory.hpp"
#include "table/observation_writer.hpp"
#include "table/scan.hpp"

namespace zipper {
namespace {

/// Tier 0 is below 4 MiB, and each further tier is four times as large.
int tier_of(int64_t bytes) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(bytes) >> 22) + 1) / 2;
}

size_t fan_in(int tier) { return tier == 0 ? 8 : 4; }

bool is_mostly_dead(const Contents& contents, const Segment& segment) {
  int64_t dead_rows = 0;
  size_t dead_batches = 0;
  for (const Batch& batch : segment.batches) {
    if (contents.is_live(batch.tag)) continue;
    dead_rows += batch.stored_rows;
    ++dead_batches;
  }
  constexpr size_t kMostDeadBatches = 64;  // Each is named in the manifest.
  return dead_rows * 2 > segment.rows || dead_batches > kMostDeadBatches;
}

/// A command that died in its compaction leaves files for the next version, which only a commit may remove.
bool was_interrupted(const Transaction& transaction) {
  const Version& base = transaction.base();
  const auto is_ahead = [&](const std::string& name) { return version_in_name(name) > base.number; };
  Cluster& cluster = transaction.cluster();
  return cluster.any(cluster.is_root() &&
                     std::ranges::any_of(list_directory(segments_path(base.directory)), is_ahead));
}

}  // namespace

std::vector<size_t> segments_due(const Contents& contents) {
  std::vector<size_t> due;
  std::map<int, std::vector<size_t>> tiers;
  for (size_t index = 0; index < contents.segments.size(); ++index) {
    const Segment& segment = contents.segments[index];
    (is_mostly_dead(contents, segment) ? due : tiers[tier_of(segment.memory_bytes)]).push_back(index);
  }
  for (const auto& [tier, members] : tiers) {
    // The result counts toward its own tier, so that a cascade takes one pass.
    int64_t due_bytes = 0;
    for (const size_t index : due) due_bytes += contents.segments[index].memory_bytes;
    const size_t joining = !due.empty() && tier_of(due_bytes) == tier ? 1 : 0;
    if (members.size() + joining >= fan_in(tier)) due.insert(due.end(), members.begin(), members.end());
  }
  std::ranges::sort(due);
  return due;
}

void compact(Transaction& transaction, const std::vector<size_t>& segments) {
  Cluster& cluster = transaction.cluster();
  cluster.meter().phase("compact");
  Version next = transaction.base();
  Contents folded = next.contents;
  folded.segments.clear();
  for (const size_t index : segments) folded.segments.push_back(next.contents.segments[index]);

  const Shape shape(folded);
  std::vector<SortedRun> runs = open_live(cluster, next, folded.segments, shape.stored);
  ObservationWriter writer(transaction, shape.stored, next.ledger.next_tag);
  writer.copy(Stripes::for_few(cluster, folded.memory_bytes()), std::move(runs), shape.roles.key);

  std::vector<Segment>& all = next.contents.segments;
  all[segments[0]] = writer.finish(folded.live_batches());
  for (size_t i = segments.size() - 1; i > 0; --i) all.erase(all.begin() + segments[i]);
  retire(next.contents, {});
  transaction.commit(std::move(next), "compact " + count_of(std::ssize(segments), "segment"));
}

void compact_if_due(Transaction& transaction) {
  if (!transaction.committed() && (transaction.dry_run() || !was_interrupted(transaction))) return;
  const std::vector<size_t> due = segments_due(transaction.base().contents);
  if (!due.empty()) transaction.try_to("compact it", [&] { compact(transaction, due); });
}

}  // namespace zipper
