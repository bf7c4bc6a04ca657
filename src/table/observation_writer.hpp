#pragma once

#include <memory>
#include <vector>

#include "cluster/slices.hpp"
#include "store/transaction.hpp"

namespace zipper {

/// A `SegmentWriter` that counts each batch's rows. Every call but `append` is collective.
class ObservationWriter {
 public:
  /// The rows' tags are below `tag_limit`.
  ObservationWriter(Transaction& transaction, const StoredLayout& layout, int32_t tag_limit);

  void append(const Chunk& observations);
  /// Writes all rows of `runs` that this rank owns, and ends the rows. `key` indexes their columns.
  void copy(const Stripes& stripes, std::vector<SortedRun> runs, std::span<const size_t> key);
  void end_rows() { segment_->end_rows(); }
  /// Sets each batch's `stored_rows`.
  Segment finish(std::vector<Batch> batches);

 private:
  Cluster& cluster_;
  std::unique_ptr<SegmentWriter> segment_;
  std::vector<int64_t> rows_by_tag_;
};

}  // namespace zipper
