#pragma once

// How rows pass from one step to the next within the memory budget.

#include <deque>
#include <functional>
#include <vector>

#include "cluster/scratch.hpp"
#include "cluster/slices.hpp"
#include "column/calendar.hpp"

namespace zipper {

/// The day of a fact or record that has none.
inline constexpr Day kNoDay = kFirstDay - 1;

/// Takes rows as an `Output` does: `append` on one rank alone, and `end_round` on all.
struct Sink {
  std::function<void(const Chunk& rows)> append;
  std::function<void()> end_round = [] {};
  bool needs_rounds = false;  ///< The rows stay in memory until `end_round`.

  /// How to deal the hashes so that rows of `bytes` in all can come here.
  Stripes stripes(const Cluster& cluster, int64_t bytes) const {
    return needs_rounds ? Stripes::in_rounds(cluster, bytes) : Stripes::whole(cluster);
  }
  /// The same sink, for rows that pass through `change` first. Empty chunks pass through neither.
  Sink after(std::function<Chunk(const Chunk&)> change) const;
};

/// Collective. Sends all its rows to a sink, and ends the last round.
using Source = std::function<void(const Sink&)>;

/// Collective. Brings a source's rows, which have hashes first, to the ranks that own them.
std::vector<SortedRun> regroup(Cluster& cluster, const Stripes& stripes, const Source& source);

/// `rows` after a first column of the hashes of its columns `key`.
Chunk with_hashes(Chunk rows, std::span<const size_t> key);

/// Keeps a rank's rows for later: in memory up to a limit, then in a scratch file.
class Spool {
 public:
  explicit Spool(Cluster& cluster) : cluster_(cluster), scratch_(cluster) {}

  void append(const Chunk& rows);
  int64_t bytes() const { return bytes_; }
  /// The next rows in no particular order, about a chunk of them; no columns when all are gone.
  Chunk next();

 private:
  Chunk pop();

  Cluster& cluster_;
  int64_t bytes_ = 0;
  std::deque<Chunk> held_;
  Scratch scratch_;
  std::vector<Scratch::Place> spilled_;
};

void append_columns(Chunk& rows, const Chunk& more);

}  // namespace zipper
