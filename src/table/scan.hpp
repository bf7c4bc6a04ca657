#pragma once

// Reading a history table. Any rank can read any range of hashes, with no exchange.

#include <span>
#include <vector>

#include "history/resolve.hpp"
#include "store/runs.hpp"
#include "table/shape.hpp"

namespace zipper {

/// Collective. Like `open_segments`, but without the observations of dead batches.
std::vector<SortedRun> open_live(Cluster& cluster, const Version& version, std::span<const Segment> segments,
                                 const StoredLayout& layout, const BlockFilter& needed = {});

/// Turns slices of one version's observations into rows of the zipper table.
class TableScan {
 public:
  /// Refuses a table of another kind. To read fewer columns, remove them from `version`.
  explicit TableScan(Version version);

  const Contents& contents() const { return version_.contents; }
  const Shape& shape() const { return shape_; }

  /// Collective. The runs to slice.
  std::vector<SortedRun> open(Cluster& cluster, const BlockFilter& needed = {}) const;
  /// The rows of the slice's keys, by hash, key and date.
  std::vector<State> states(const Chunk& slice) const;

 private:
  Version version_;
  Shape shape_;
  BatchOrder order_;
};

/// Throws `Exit::usage` for a table of another kind.
void require_history(const Version& version);

/// Removes the columns that cannot affect `wanted` in a slice as of one day whose start and end are not asked
/// for.
void keep_only_columns(Contents& contents, std::span<const std::string> wanted);

}  // namespace zipper
