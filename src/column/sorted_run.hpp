#pragma once

// Merging any number of runs that are sorted by hash, a cache-sized slice at a time.

#include <deque>
#include <functional>
#include <vector>

#include "column/gather.hpp"
#include "column/hash.hpp"

namespace zipper {

/// Rows in rising order of hash, in blocks that are loaded when they are reached and dropped when passed.
/// Each call must ask for higher hashes than the last `read`.
class SortedRun {
 public:
  struct Block {
    HashRange hashes;
    int64_t bytes;  ///< In memory, once loaded.
  };
  /// Returns a block's rows. It may leave rows out, or return no columns when it leaves out all.
  using Load = std::function<Chunk(size_t block)>;

  SortedRun(std::vector<Block> blocks, Load load) : blocks_(std::move(blocks)), load_(std::move(load)) {}
  /// A run of one chunk, which must have rows.
  explicit SortedRun(Chunk rows);

  /// Passes every block through `change`, which may drop rows but must keep their order.
  void transform(const std::function<Chunk(Chunk)>& change);

  /// False only if the run has no row in `range`.
  bool may_hold(HashRange range) const;
  /// An estimate that is wrong by at most the blocks at the range's two ends.
  int64_t bytes_in(HashRange range) const;
  /// Adds the rows in `range` to `pieces`, which stay valid until the next call.
  void read(HashRange range, std::vector<Piece>& pieces);

 private:
  std::vector<Block>::const_iterator first_unloaded_from(Hash hash) const;

  std::vector<Block> blocks_;
  Load load_;
  size_t next_block_ = 0;
  std::deque<Chunk> loaded_;
};

/// Walks runs with the same column types.
class Slicer {
 public:
  Slicer(std::vector<SortedRun> runs, int64_t slice_bytes);

  /// Calls `visit` with the rows in `range`, in slices of rising hashes. A slice holds every row of each of
  /// its hashes, in the order of the runs. `done` is the share of the range that it completes. Ranges must
  /// rise from call to call.
  void for_each(HashRange range, const std::function<void(const Chunk& slice, double done)>& visit);

 private:
  int64_t bytes_in(HashRange range) const;

  std::vector<SortedRun> runs_;
  int64_t slice_bytes_;
  uint64_t width_ = UINT64_MAX;  // Of the last slice, less one.
};

}  // namespace zipper
