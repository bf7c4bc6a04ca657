#include "cluster/shuffle.hpp"

#include <array>
#include <iterator>

#include "cluster/scratch.hpp"
#include "cluster/slices.hpp"
#include "column/pack.hpp"
#include "column/sort.hpp"
#include "column/unpack.hpp"

namespace zipper {
namespace {

/// Spilled runs that are merged at once. Each holds a block in memory while it is read.
constexpr size_t kFanIn = 64;

void pack_sorted(const Chunk& rows, ByteSink& out) {
  pack(rows, sort_by_hash(hashes_of(rows)), std::array{rows.size()}, out);
}

}  // namespace

Shuffle::Shuffle(Cluster& cluster, Stripes stripes, double budget_share)
    : cluster_(cluster),
      stripes_(stripes),
      limit_bytes_(static_cast<int64_t>(static_cast<double>(cluster.budget_bytes()) * budget_share)) {}

void Shuffle::add(const Chunk& rows) { add(rows, rows.empty() ? Rows() : sort_by_hash(hashes_of(rows))); }

void Shuffle::add(const Chunk& rows, std::span<const Row> order) {
  std::vector<Rows> by_owner(cluster_.size());
  const std::span<const Hash> hashes = order.empty() ? std::span<const Hash>() : hashes_of(rows);
  for (auto begin = order.begin(); begin != order.end();) {
    const HashRange stripe = stripes_.stripe_of(hashes[*begin]);
    const auto end =
        std::partition_point(begin, order.end(), [&](Row row) { return hashes[row] <= stripe.last; });
    Rows& owned = by_owner[stripes_.owner_of(stripe.first)];
    owned.insert(owned.end(), begin, end);
    begin = end;
  }

  Rows dealt;
  std::vector<size_t> counts;
  for (const Rows& owned : by_owner) {
    dealt.insert(dealt.end(), owned.begin(), owned.end());
    counts.push_back(owned.size());
  }
  outgoing_.truncate(0);
  const std::vector<int64_t> sizes = pack(rows, dealt, counts, outgoing_);
  cluster_.exchange(outgoing_.view(), sizes, cluster_.chunk_bytes() * 2,
                    [&](std::vector<Buffer> pieces) { keep(std::move(pieces)); });
}

void Shuffle::keep(std::vector<Buffer> pieces) {
  // On many ranks the pieces are too small to be kept apart.
  constexpr size_t kMostPiecesPerRound = 4;
  if (pieces.size() > kMostPiecesPerRound) {
    ByteSink merged;
    pack_sorted(unpack(std::move(pieces)), merged);
    pieces = {copy_to_buffer(merged.view())};
  }
  for (const Buffer& piece : pieces) {
    held_.push_back(slabs_.keep(piece, held_bytes_));
    held_bytes_ += piece->size();
  }
  if (held_bytes_ <= limit_bytes_) return;

  std::vector<SortedRun> runs = release_held();
  for (size_t level = 0;; ++level) {
    if (level == spilled_.size()) spilled_.emplace_back();
    spilled_[level].push_back(spill(std::move(runs)));
    if (spilled_[level].size() < kFanIn) return;
    runs = std::exchange(spilled_[level], {});
  }
}

SortedRun Shuffle::spill(std::vector<SortedRun> runs) {
  const int64_t block_bytes = std::clamp<int64_t>(limit_bytes_ / (4 * kFanIn), 16 << 10, 1 << 20);
  const auto file = std::make_shared<Scratch>(cluster_);
  std::vector<SortedRun::Block> blocks;
  std::vector<int64_t> offsets{0};
  ByteSink bytes;
  const int64_t slice = slice_bytes(cluster_, runs.size());
  Slicer(std::move(runs), slice).for_each({}, [&](const Chunk& unsorted, double) {
    const Chunk rows = take(unsorted, sort_by_hash(hashes_of(unsorted)));
    const size_t block_rows = rows.size() / (rows.byte_size() / block_bytes + 1) + 1;
    const int64_t start = offsets.back();
    bytes.truncate(0);
    for (size_t begin = 0; begin < rows.size(); begin += block_rows) {
      const Chunk block = rows.slice(begin, std::min(block_rows, rows.size() - begin));
      pack_sorted(block, bytes);
      blocks.push_back(
          {{hashes_of(block).front(), hashes_of(block).back()}, static_cast<int64_t>(block.byte_size())});
      offsets.push_back(start + static_cast<int64_t>(bytes.size()));
    }
    file->put(bytes.view());
  });
  return {std::move(blocks), [file, offsets = std::move(offsets)](size_t block) {
            return unpack({file->get({offsets[block], offsets[block + 1] - offsets[block]})});
          }};
}

std::vector<SortedRun> Shuffle::release_held() {
  std::vector<SortedRun> runs;
  const int64_t block_bytes = slice_bytes(cluster_, held_.size());
  if (!held_.empty()) runs.push_back(unpack_in_blocks(std::exchange(held_, {}), block_bytes));
  held_bytes_ = 0;
  slabs_ = {};
  return runs;
}

std::vector<SortedRun> Shuffle::finish() {
  std::vector<SortedRun> runs = release_held();
  for (std::vector<SortedRun>& level : std::exchange(spilled_, {})) {
    std::ranges::move(level, std::back_inserter(runs));
  }
  outgoing_ = {};
  return runs;
}

}  // namespace zipper
