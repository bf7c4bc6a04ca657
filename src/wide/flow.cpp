#include "wide/flow.hpp"

#include <utility>

#include "base/fail.hpp"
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
  if (!file_) file_ = File::anonymous(cluster_.scratch());
  const Buffer bytes = serialize(rows);
  file_->write_at(offsets_.back(), std::string_view(*bytes));
  offsets_.push_back(offsets_.back() + bytes->size());
  cluster_.meter().bytes_spilled += bytes->size();
}

Chunk Spool::pop() {
  if (!held_.empty()) {
    Chunk rows = std::move(held_.front());
    held_.pop_front();
    return rows;
  }
  const int64_t end = offsets_.back();
  offsets_.pop_back();
  const size_t size = end - offsets_.back();
  const Buffer bytes = allocate(size);
  ensure(file_->read_at(offsets_.back(), bytes->mutable_data(), size) == size);
  return deserialize(bytes);
}

Chunk Spool::next() {
  std::vector<Chunk> chunks;
  for (int64_t bytes = 0; bytes < cluster_.chunk_bytes() / 2 && (!held_.empty() || offsets_.size() > 1);) {
    bytes += static_cast<int64_t>(chunks.emplace_back(pop()).byte_size());
  }
  return chunks.empty() ? Chunk() : concat(chunks);
}

Chunk all_gather_rows(Cluster& cluster, std::span<const Type> types, std::vector<Chunk> own) {
  own.push_back(Chunk::nulls(types, 0));
  std::vector<Chunk> all;
  for (const std::string& bytes : cluster.all_gather(std::string_view(*serialize(concat(own))))) {
    all.push_back(deserialize(copy_to_buffer(bytes)));
  }
  return concat(all);
}

void append_columns(Chunk& rows, const Chunk& more) {
  rows.columns.insert(rows.columns.end(), more.columns.begin(), more.columns.end());
}

}  // namespace zipper
