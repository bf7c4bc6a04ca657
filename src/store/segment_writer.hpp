#pragma once

#include <string>
#include <vector>

#include "hdf5/writer.hpp"
#include "store/segment_reader.hpp"

namespace zipper {

/// Writes a segment under a temporary name. Each rank appends the rows of its own range of hashes, and makes
/// no other collective call until `end_rows`.
class SegmentWriter {
 public:
  /// Collective. `name` is the final one; the file is `name` + ".tmp" until `finish`.
  SegmentWriter(Cluster& cluster, const std::string& table, std::string name, StoredLayout layout);

  /// Takes rows of the layout, in rising order of hash from call to call. When this rank has encoded enough,
  /// it waits for the others, and all write.
  void append(const Chunk& rows);
  /// In place of `append`, for a segment in parts: takes rows of `part`'s day and within its bounds. Only
  /// each day's hashes must rise from call to call.
  void append_part(const Chunk& rows, Part part);
  /// Collective. Writes the last rows.
  void end_rows();
  /// Collective, after `end_rows`. Syncs the file and renames it into place. No version names it yet.
  Segment finish(std::vector<Batch> batches);

 private:
  void encode_blocks(const Chunk& rows, size_t blocks);
  void encode(const Chunk& block);
  bool write_round(bool more);
  Extent write_from_root(const std::string& dataset, std::string_view bytes);

  Cluster& cluster_;
  std::string path_;
  Segment segment_;
  hdf5::Writer file_;
  std::vector<Chunk> pending_;
  size_t pending_rows_ = 0;
  size_t pending_bytes_ = 0;
  ByteSink encoded_;
  std::vector<BlockEntry> blocks_;
  std::vector<Part> parts_;  // One for each block, or none.
  size_t written_blocks_ = 0;
  int rounds_ = 0;
};

}  // namespace zipper
