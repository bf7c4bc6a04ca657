#pragma once

// Segments in parts, one for each day, so that a day is read without the others.

#include <functional>
#include <map>
#include <memory>

#include "store/transaction.hpp"
#include "wide/flow.hpp"

namespace zipper {

/// Bounds that any of the ids lies within. They are narrow for ids that count up, such as 1207 and ORD-1207.
Bounds bounds_of(const Column& ids);

/// Writes rows whose first column after the hashes is their day. Every call but `append` is collective.
class PartWriter {
 public:
  /// Each part notes the bounds of the columns `id` and `link`, where they are given.
  PartWriter(Transaction& transaction, const StoredLayout& layout, std::optional<size_t> id = {},
             std::optional<size_t> link = {});

  /// As `SegmentWriter::append`.
  void append(const Chunk& rows);
  Segment finish();

 private:
  void flush();

  Cluster& cluster_;
  std::unique_ptr<SegmentWriter> segment_;
  std::optional<size_t> id_;
  std::optional<size_t> link_;
  std::map<Day, std::vector<Chunk>> pending_;
  int64_t pending_bytes_ = 0;
};

/// A part of one of a version's segments, which must outlive it.
struct PartOf {
  const Segment* segment;
  const Part* part;
};
/// The parts of a segment follow each other.
using Parts = std::vector<PartOf>;

/// Adds the segment's parts for which `wanted` holds.
void add_parts(Parts& parts, const Segment& segment, const std::function<bool(const Part&)>& wanted = {});
int64_t memory_bytes_of(const Parts& parts);

/// Collective. The parts' rows, with the columns of `layout`, to be read by `stripes`.
Runs open_parts(Cluster& cluster, const Version& version, const Parts& parts, const StoredLayout& layout,
                const Stripes& stripes);

}  // namespace zipper
