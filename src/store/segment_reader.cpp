#include "store/segment_reader.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "store/block_codec.hpp"
#include "store/directory.hpp"

namespace zipper {

SegmentReader::SegmentReader(Cluster& cluster, const Version& version, Segment segment)
    : segment_(std::move(segment)), file_(open_segment(version, segment_.file)) {
  const std::string index = cluster.from_root([&] { return read_extent(file_, segment_.index)->ToString(); });
  blocks_.resize(index.size() / sizeof(BlockEntry));
  index.copy(reinterpret_cast<char*>(blocks_.data()), blocks_.size() * sizeof(BlockEntry));
}

Chunk SegmentReader::read(size_t block, const StoredLayout& layout) const {
  const BlockEntry& entry = blocks_[block];
  const Buffer bytes = read_extent(file_, entry.extent);
  const BlockDecoder decoder(std::string_view(*bytes), entry.rows, segment_.layout.columns.size());
  Chunk chunk{{Column()}};
  for (const StoredColumn& column : layout.columns) {
    const std::optional<size_t> index = segment_.layout.index_of(column.id);
    ensure(!index || segment_.layout.columns[*index - 1] == column);
    chunk.columns.push_back(index ? decoder.column(*index - 1, column.type)
                                  : Column::nulls(column.type, entry.rows));
  }
  chunk.columns[0] = hash_keys(chunk.select(layout.key_indexes()));
  const std::span<const Hash> hashes = hashes_of(chunk);
  if (hashes.front() != entry.hashes.first || hashes.back() != entry.hashes.last ||
      !std::ranges::is_sorted(hashes)) {
    fail(Exit::damaged, "{} is damaged: the keys of block {} are out of order", printable(path()), block);
  }
  return chunk;
}

}  // namespace zipper
