#include "cluster/shuffle.hpp"

#include <iterator>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "column/sort.hpp"
#include "column/wire.hpp"

namespace zipper {
namespace {

/// Spilled runs that are merged at once. Each holds a block in memory while it is read.
constexpr size_t kFanIn = 64;

Chunk sorted(const Chunk& rows) { return take(rows, sort_by_hash(hashes_of(rows))); }

/// Small enough to stay in cache, but with enough rows from each run to copy them quickly.
int64_t slice_bytes(const Cluster& cluster, size_t runs) {
  constexpr int64_t kBytesPerRun = 32 << 10;
  return std::clamp<int64_t>(runs * kBytesPerRun, cluster.chunk_bytes() / 2, cluster.chunk_bytes() * 4);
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

  std::vector<Chunk> own;
  std::vector<int64_t> sizes(cluster_.size());
  outgoing_.truncate(0);
  for (int rank = 0; rank < cluster_.size(); ++rank) {
    if (by_owner[rank].empty()) continue;
    Chunk piece = take(rows, by_owner[rank]);
    if (rank == cluster_.rank()) {
      // A slice would keep the whole chunk alive, so a part of one is copied.
      const bool shares_more = piece.size() < rows.size() && piece[0].bytes() == rows[0].bytes();
      own.push_back(shares_more ? deserialize(serialize(piece)) : std::move(piece));
    } else {
      const size_t before = outgoing_.size();
      serialize(piece, outgoing_);
      sizes[rank] = static_cast<int64_t>(outgoing_.size() - before);
    }
  }
  cluster_.exchange(outgoing_.view(), sizes, cluster_.chunk_bytes() * 3,
                    [&](const std::vector<Buffer>& messages) {
                      std::vector<Chunk> pieces = std::exchange(own, {});
                      for (const Buffer& message : messages) pieces.push_back(deserialize(message));
                      keep(std::move(pieces));
                    });
}

void Shuffle::keep(std::vector<Chunk> pieces) {
  // On many ranks the pieces are too small to be runs of their own.
  constexpr size_t kMostRunsPerRound = 4;
  if (pieces.size() > kMostRunsPerRound) pieces = {sorted(concat(pieces))};
  for (Chunk& piece : pieces) {
    held_bytes_ += static_cast<int64_t>(piece.byte_size());
    held_.emplace_back(std::move(piece));
  }
  if (held_bytes_ <= limit_bytes_) return;

  held_bytes_ = 0;
  std::vector<SortedRun> runs = std::exchange(held_, {});
  for (size_t level = 0;; ++level) {
    if (level == spilled_.size()) spilled_.emplace_back();
    spilled_[level].push_back(spill(std::move(runs)));
    if (spilled_[level].size() < kFanIn) return;
    runs = std::exchange(spilled_[level], {});
  }
}

SortedRun Shuffle::spill(std::vector<SortedRun> runs) {
  const int64_t block_bytes = std::clamp<int64_t>(limit_bytes_ / (4 * kFanIn), 16 << 10, 1 << 20);
  const auto file = std::make_shared<File>(File::anonymous(cluster_.scratch()));
  std::vector<SortedRun::Block> blocks;
  std::vector<int64_t> offsets{0};
  ByteSink bytes;
  const int64_t slice = slice_bytes(cluster_, runs.size());
  Slicer(std::move(runs), slice).for_each({}, [&](const Chunk& unsorted, double) {
    const Chunk rows = sorted(unsorted);
    const size_t block_rows = rows.size() / (rows.byte_size() / block_bytes + 1) + 1;
    const int64_t start = offsets.back();
    bytes.truncate(0);
    for (size_t begin = 0; begin < rows.size(); begin += block_rows) {
      const Chunk block = rows.slice(begin, std::min(block_rows, rows.size() - begin));
      serialize(block, bytes);
      blocks.push_back(
          {{hashes_of(block).front(), hashes_of(block).back()}, static_cast<int64_t>(block.byte_size())});
      offsets.push_back(start + static_cast<int64_t>(bytes.size()));
    }
    file->write_at(start, bytes.view());
  });
  cluster_.meter().bytes_spilled += offsets.back();
  return {std::move(blocks), [file, offsets = std::move(offsets)](size_t block) {
            const size_t size = offsets[block + 1] - offsets[block];
            const Buffer buffer = allocate(size);
            ensure(file->read_at(offsets[block], buffer->mutable_data(), size) == size);
            return deserialize(buffer);
          }};
}

std::vector<SortedRun> Shuffle::finish() {
  std::vector<SortedRun> runs = std::exchange(held_, {});
  for (std::vector<SortedRun>& level : std::exchange(spilled_, {})) {
    std::ranges::move(level, std::back_inserter(runs));
  }
  outgoing_ = {};
  return runs;
}

void for_each_slice(Cluster& cluster, const Stripes& stripes, std::vector<SortedRun> runs,
                    const std::function<void(const Chunk&)>& visit, const std::function<void()>& end_round) {
  const int64_t bytes = slice_bytes(cluster, runs.size());
  Slicer slicer(std::move(runs), bytes);
  for (int64_t round = 0; round < stripes.rounds(); ++round) {
    if (const std::optional<HashRange> range = stripes.range(cluster.rank(), round)) {
      slicer.for_each(*range, [&](const Chunk& slice, double done) {
        visit(slice);
        const auto rows = static_cast<int64_t>(slice.size());
        cluster.meter().rows_owned += rows;
        cluster.meter().progress((static_cast<double>(round) + done) / static_cast<double>(stripes.rounds()),
                                 rows);
      });
    }
    if (end_round) end_round();
  }
}

}  // namespace zipper
