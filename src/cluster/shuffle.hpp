#pragma once

#include <span>
#include <vector>

#include "cluster/cluster.hpp"
#include "cluster/slabs.hpp"
#include "cluster/stripes.hpp"
#include "column/sorted_run.hpp"

namespace zipper {

/// Sends rows to the ranks that own their hashes, and keeps what arrives as sorted runs: in memory up to a
/// limit, then in scratch files. The order of rows that share a hash is not specified.
class Shuffle {
 public:
  /// `budget_share` is the part of a rank's budget that it may fill.
  Shuffle(Cluster& cluster, Stripes stripes, double budget_share = 0.5);

  const Stripes& stripes() const { return stripes_; }

  /// Collective: one round of the all-to-all. `rows` has hashes first, and may be empty or have no columns.
  void add(const Chunk& rows);
  /// The same for only the rows `order`, which are sorted by hash.
  void add(const Chunk& rows, std::span<const Row> order);

  /// Hands over this rank's rows.
  std::vector<SortedRun> finish();

 private:
  void keep(std::vector<Buffer> pieces);
  std::vector<SortedRun> release_held();
  SortedRun spill(std::vector<SortedRun> runs);

  Cluster& cluster_;
  Stripes stripes_;
  int64_t limit_bytes_;
  ByteSink outgoing_;
  Slabs slabs_;
  std::vector<Buffer> held_;  // Packed.
  int64_t held_bytes_ = 0;
  std::vector<std::vector<SortedRun>> spilled_;  // By how often their rows were spilled, less one.
};

}  // namespace zipper
