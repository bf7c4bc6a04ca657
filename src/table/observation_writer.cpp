#include "table/observation_writer.hpp"

#include "base/fail.hpp"
#include "column/sort.hpp"
#include "history/observation.hpp"

namespace zipper {

ObservationWriter::ObservationWriter(Transaction& transaction, const StoredLayout& layout, int32_t tag_limit)
    : cluster_(transaction.cluster()), segment_(transaction.start_segment(layout)), rows_by_tag_(tag_limit) {}

void ObservationWriter::append(const Chunk& observations) {
  if (observations.empty()) return;
  for (const int32_t mark : observations[kMarkColumn].values<int32_t>()) ++rows_by_tag_.at(tag_in(mark));
  segment_->append(observations);
}

void ObservationWriter::copy(const Stripes& stripes, std::vector<SortedRun> runs,
                             std::span<const size_t> key) {
  for_each_slice(cluster_, stripes, std::move(runs),
                 [&](const Chunk& slice) { append(take(slice, group_by_key(slice, key).order)); });
  end_rows();
}

Segment ObservationWriter::finish(std::vector<Batch> batches) {
  std::vector<int64_t> rows(batches.size());
  for (size_t i = 0; i < batches.size(); ++i) rows[i] = rows_by_tag_[batches[i].tag];
  rows = cluster_.sum(std::move(rows));
  int64_t listed_rows = 0;
  for (size_t i = 0; i < batches.size(); ++i) listed_rows += batches[i].stored_rows = rows[i];
  Segment segment = segment_->finish(std::move(batches));
  ensure(segment.rows == listed_rows);
  return segment;
}

}  // namespace zipper
