#include "store/runs.hpp"

#include "store/segment_reader.hpp"

namespace zipper {

BlockFilter blocks_holding(std::vector<Hash> hashes) {
  std::ranges::sort(hashes);
  return [hashes = std::move(hashes)](HashRange range) {
    const auto next = std::ranges::lower_bound(hashes, range.first);
    return next != hashes.end() && *next <= range.last;
  };
}

std::vector<SortedRun> open_segments(Cluster& cluster, const Version& version,
                                     std::span<const Segment> segments, const StoredLayout& layout,
                                     const BlockFilter& needed) {
  std::vector<SortedRun> runs;
  for (const Segment& segment : segments) {
    const auto reader = std::make_shared<SegmentReader>(cluster, version, segment);
    std::vector<SortedRun::Block> blocks;
    std::vector<size_t> indexes;
    for (size_t index = 0; index < reader->blocks().size(); ++index) {
      const BlockEntry& block = reader->blocks()[index];
      if (needed && !needed(block.hashes)) continue;
      blocks.push_back({block.hashes, block.memory_bytes});
      indexes.push_back(index);
    }
    runs.emplace_back(std::move(blocks), [reader, layout, indexes = std::move(indexes)](size_t block) {
      return reader->read(indexes[block], layout);
    });
  }
  return runs;
}

}  // namespace zipper
