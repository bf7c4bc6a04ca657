#pragma once

#include <vector>

#include "base/file.hpp"
#include "cluster/cluster.hpp"
#include "column/hash.hpp"
#include "store/version.hpp"

namespace zipper {

/// An entry of a segment's index, exactly as it is stored.
struct BlockEntry {
  HashRange hashes;
  Extent extent;
  int64_t rows;
  int64_t memory_bytes;
};
static_assert(sizeof(BlockEntry) == 56);

/// Reads a segment's blocks, which are in rising order of hash. It reads by position, without the HDF5
/// library.
class SegmentReader {
 public:
  /// Collective: rank 0 reads the index for all.
  SegmentReader(Cluster& cluster, const Version& version, Segment segment);

  const Segment& segment() const { return segment_; }
  const std::string& path() const { return file_.path(); }
  const std::vector<BlockEntry>& blocks() const { return blocks_; }

  /// A block's hashes, then the columns of `layout`, NULL where the segment lacks them. Throws
  /// `Exit::damaged`.
  Chunk read(size_t block, const StoredLayout& layout) const;

 private:
  Segment segment_;
  File file_;
  std::vector<BlockEntry> blocks_;
};

}  // namespace zipper
