#include "store/segment_writer.hpp"

#include <filesystem>
#include <map>

#include "base/fail.hpp"
#include "column/gather.hpp"
#include "store/block_codec.hpp"
#include "store/directory.hpp"
#include "store/manifest.hpp"

namespace zipper {
namespace {

// A decoded block stays in a core's own cache, and a lookup decodes little.
constexpr size_t kBlockRows = 8192;
constexpr size_t kBlockBytes = 2 << 20;

template <class T>
std::string_view as_bytes(const std::vector<T>& entries) {
  return {reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(T)};
}

template <class T>
std::vector<T> gather_entries(Cluster& cluster, const std::vector<T>& own) {
  std::vector<T> all;
  for (const std::string& bytes : cluster.gather(as_bytes(own))) {
    const size_t before = all.size();
    all.resize(before + bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(all.data() + before), bytes.size());
  }
  return all;
}

/// Brings each day's blocks together, given the part of each block, and returns the days' parts.
std::vector<Part> arrange_by_day(std::vector<BlockEntry>& blocks, const std::vector<Part>& of_blocks) {
  std::map<Day, std::vector<size_t>> days;
  for (size_t block = 0; block < blocks.size(); ++block) days[of_blocks[block].day].push_back(block);
  const std::vector<BlockEntry> unordered = std::exchange(blocks, {});
  std::vector<Part> parts;
  for (const auto& [day, members] : days) {
    Part& part = parts.emplace_back(day);
    for (const size_t block : members) {
      ensure(part.blocks++ == 0 || blocks.back().hashes.last <= unordered[block].hashes.first);
      part.memory_bytes += blocks.emplace_back(unordered[block]).memory_bytes;
      part.ids.add(of_blocks[block].ids);
      part.links.add(of_blocks[block].links);
    }
  }
  return parts;
}

}  // namespace

SegmentWriter::SegmentWriter(Cluster& cluster, const std::string& table, std::string name,
                             StoredLayout layout)
    : cluster_(cluster),
      path_(segments_path(table) + "/" + name),
      segment_{.file = {.name = std::move(name)}, .layout = std::move(layout)},
      file_(cluster, path_ + ".tmp") {
  file_.set_attribute("zipper_segment_format", kTableFormat);
}

void SegmentWriter::append(const Chunk& rows) {
  if (rows.empty()) return;
  ensure(rows.types() == segment_.layout.types());
  pending_.push_back(rows);
  pending_rows_ += rows.size();
  pending_bytes_ += rows.byte_size();
  const size_t blocks = std::max(pending_rows_ / kBlockRows, pending_bytes_ / kBlockBytes);
  if (blocks == 0) return;
  pending_rows_ = pending_bytes_ = 0;
  encode_blocks(concat(std::exchange(pending_, {})), blocks);
}

void SegmentWriter::append_part(const Chunk& rows, Part part) {
  ensure(rows.types() == segment_.layout.types());
  encode_blocks(rows, std::max({rows.size() / kBlockRows, rows.byte_size() / kBlockBytes, size_t{1}}));
  parts_.resize(blocks_.size(), part);
}

void SegmentWriter::encode_blocks(const Chunk& rows, size_t blocks) {
  const size_t block_rows = (rows.size() + blocks - 1) / blocks;
  for (size_t begin = 0; begin < rows.size(); begin += block_rows) {
    encode(rows.slice(begin, std::min(block_rows, rows.size() - begin)));
  }
  if (std::cmp_greater(encoded_.size(), cluster_.chunk_bytes() * 2)) write_round(true);
}

void SegmentWriter::encode(const Chunk& block) {
  const std::span<const Hash> hashes = hashes_of(block);
  ensure(std::ranges::is_sorted(hashes));
  const size_t start = encoded_.size();
  encode_block(block, encoded_);
  const std::string_view bytes = encoded_.view().substr(start);
  blocks_.push_back({{hashes.front(), hashes.back()},
                     {static_cast<int64_t>(start), std::ssize(bytes), hash_bytes(bytes)},
                     static_cast<int64_t>(block.size()),
                     static_cast<int64_t>(block.byte_size())});
}

/// Returns whether any rank has more.
bool SegmentWriter::write_round(bool more) {
  const std::vector<int64_t> most = cluster_.max({more ? 1 : 0, static_cast<int64_t>(encoded_.size())});
  if (most[1] > 0) {
    const int64_t offset = file_.write_bytes(std::format("blocks-{:06}", rounds_++), encoded_.view());
    for (; written_blocks_ < blocks_.size(); ++written_blocks_)
      blocks_[written_blocks_].extent.offset += offset;
    encoded_.truncate(0);
  }
  return most[0] != 0;
}

void SegmentWriter::end_rows() {
  if (!pending_.empty()) encode(concat(std::exchange(pending_, {})));
  while (write_round(false)) {
  }
}

Extent SegmentWriter::write_from_root(const std::string& dataset, std::string_view bytes) {
  if (!cluster_.any(!bytes.empty())) return {0, 0, hash_bytes({})};
  return {file_.write_bytes(dataset, bytes), std::ssize(bytes), hash_bytes(bytes)};
}

Segment SegmentWriter::finish(std::vector<Batch> batches) {
  std::vector<BlockEntry> all = gather_entries(cluster_, blocks_);
  const std::vector<Part> parts = gather_entries(cluster_, parts_);
  if (!parts.empty()) segment_.parts = arrange_by_day(all, parts);
  for (size_t i = 0; i < all.size(); ++i) {
    ensure(i == 0 || !parts.empty() || all[i - 1].hashes.last <= all[i].hashes.first);
    segment_.rows += all[i].rows;
    segment_.memory_bytes += all[i].memory_bytes;
  }
  segment_.batches = std::move(batches);
  segment_.index = write_from_root("index", as_bytes(all));
  segment_.file.catalogue =
      write_from_root("catalogue", cluster_.is_root() ? encode_catalogue(segment_) : "");
  file_.close();
  const Version carrier = unpack(cluster_.from_root([&] {
    segment_.file.bytes = static_cast<int64_t>(std::filesystem::file_size(path_ + ".tmp"));
    rename_durably(path_ + ".tmp", path_);
    return pack({.contents = {.segments = {segment_}}});
  }));
  return carrier.contents.segments[0];
}

}  // namespace zipper
