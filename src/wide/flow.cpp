#include "wide/flow.hpp"

#include <utility>

#include "cluster/shuffle.hpp"
#include "column/wire.hpp"

namespace zipper {
namespace {

// Shares of the budget. Two steps hold rows at once, and a sorted output holds its own.
constexpr double kRegroupShare = 0.2;
constexpr int64_t kSpoolsInBudget = 5;

}  // namespace

Sink Sink::after(std::function<Chunk(const Chunk&)> change) const {
  const auto changed = [change = std::move(change), next = append](const Chunk& rows) {
    if (rows.empty()) return;
    if (const Chunk result = change(rows); !result.empty()) next(result);
  };
  return {changed, end_round, needs_rounds};
}

std::vector<SortedRun> regroup(Cluster& cluster, const Stripes& stripes, const Source& source) {
  Shuffle shuffle(cluster, stripes, kRegroupShare);
  std::vector<Chunk> round;
  const auto append = [&](const Chunk& rows) {
    if (!rows.empty()) round.push_back(rows);
  };
  source({append, [&] { shuffle.add(round.empty() ? Chunk() : concat(std::exchange(round, {}))); }, true});
  return shuffle.finish();
}

Chunk with_hashes(Chunk rows, std::span<const size_t> key) {
  Column hashes = hash_keys(rows.select(key));
  rows.columns.insert(rows.columns.begin(), std::move(hashes));
  return rows;
}

void Spool::append(const Chunk& rows) {
  if (rows.empty()) return;
  bytes_ += static_cast<int64_t>(rows.byte_size());
  if (bytes_ <= cluster_.budget_bytes() / kSpoolsInBudget) return held_.push_back(rows);
  const Buffer bytes = serialize(rows);
  spilled_.push_back({scratch_.put(std::string_view(*bytes)), bytes->size()});
}

Chunk Spool::pop() {
  if (!held_.empty()) {
    Chunk rows = std::move(held_.front());
    held_.pop_front();
    return rows;
  }
  const Scratch::Place place = spilled_.back();
  spilled_.pop_back();
  return deserialize(scratch_.get(place));
}

Chunk Spool::next() {
  std::vector<Chunk> chunks;
  for (int64_t bytes = 0; bytes < cluster_.chunk_bytes() / 2 && (!held_.empty() || !spilled_.empty());) {
    bytes += static_cast<int64_t>(chunks.emplace_back(pop()).byte_size());
  }
  return chunks.empty() ? Chunk() : concat(chunks);
}

void append_columns(Chunk& rows, const Chunk& more) {
  rows.columns.insert(rows.columns.end(), more.columns.begin(), more.columns.end());
}

}  // namespace zipper
