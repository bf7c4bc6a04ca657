#include "wide/state/parts.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <utility>

namespace zipper {
namespace {

/// The number that a text ends in.
int64_t final_number(std::string_view text) {
  constexpr int64_t kMostWeight = 100'000'000'000'000'000;
  int64_t number = 0;
  for (int64_t weight = 1; weight <= kMostWeight && !text.empty() && text.back() >= '0' && text.back() <= '9';
       weight *= 10, text.remove_suffix(1)) {
    number += weight * (text.back() - '0');
  }
  return number;
}

/// One part's blocks.
struct BlockRange {
  std::shared_ptr<SegmentReader> reader;
  size_t first;
  size_t count;
};

std::vector<BlockRange> locate(Cluster& cluster, const Version& version, const Parts& parts) {
  std::vector<BlockRange> ranges;
  std::shared_ptr<SegmentReader> reader;
  const Part* passed = nullptr;
  size_t first = 0;
  for (const auto [segment, part] : parts) {
    if (!reader || reader->segment().file != segment->file) {
      reader = std::make_shared<SegmentReader>(cluster, version, *segment);
      passed = segment->parts.data();
      first = 0;
    }
    for (; passed != part; ++passed) first += passed->blocks;
    ranges.push_back({reader, first, static_cast<size_t>(part->blocks)});
  }
  return ranges;
}

/// Deals the blocks to the ranks in turn.
void send_blocks(Cluster& cluster, const std::vector<BlockRange>& ranges, const StoredLayout& layout,
                 const Sink& sink) {
  int64_t turn = 0;
  int64_t round_bytes = 0;
  for (const auto& [reader, first, count] : ranges) {
    for (size_t block = first; block < first + count; ++block) {
      if (turn++ % cluster.size() == cluster.rank()) sink.append(reader->read(block, layout));
      round_bytes += reader->blocks()[block].memory_bytes;
      if (round_bytes < cluster.chunk_bytes() * cluster.size()) continue;
      sink.end_round();
      round_bytes = 0;
    }
  }
  sink.end_round();
}

}  // namespace

Bounds bounds_of(const Column& ids) {
  Bounds bounds;
  const auto add_all = [&](auto number_of) {
    for (size_t row = 0; row < ids.size(); ++row) {
      const auto number = static_cast<int64_t>(number_of(row));
      if (!ids.is_null(row)) bounds.add({number, number});
    }
  };
  if (ids.type().is_bytes()) {
    add_all([&](size_t row) { return final_number(ids.text(row)); });
  } else {
    visit_width(ids.type(), [&]<class T>(T) { add_all([&](size_t row) { return ids.values<T>()[row]; }); });
  }
  return bounds;
}

PartWriter::PartWriter(Transaction& transaction, const StoredLayout& layout, std::optional<size_t> id,
                       std::optional<size_t> link)
    : cluster_(transaction.cluster()), segment_(transaction.start_segment(layout)), id_(id), link_(link) {}

void PartWriter::append(const Chunk& rows) {
  if (rows.empty()) return;
  const std::span<const Day> days = rows[1].values<Day>();
  const auto [first, last] = std::ranges::minmax(days);
  if (first == last) {
    pending_[first].push_back(rows);
  } else {
    boost::unordered_flat_map<Day, Rows> by_day;
    for (Row row = 0; row < days.size(); ++row) by_day[days[row]].push_back(row);
    for (const auto& [day, members] : by_day) pending_[day].push_back(take(rows, members));
  }
  pending_bytes_ += static_cast<int64_t>(rows.byte_size());
  // Enough for a whole block of each day, if the budget allows.
  constexpr int64_t kBytesPerDay = 1 << 20;
  if (pending_bytes_ > std::min(std::ssize(pending_) * kBytesPerDay, cluster_.budget_bytes() / 8)) flush();
}

void PartWriter::flush() {
  for (const auto& [day, chunks] : std::exchange(pending_, {})) {
    const Chunk rows = concat(chunks);
    segment_->append_part(rows, {.day = day,
                                 .ids = id_ ? bounds_of(rows[*id_]) : Bounds(),
                                 .links = link_ ? bounds_of(rows[*link_]) : Bounds()});
  }
  pending_bytes_ = 0;
}

Segment PartWriter::finish() {
  flush();
  segment_->end_rows();
  return segment_->finish({});
}

void add_parts(Parts& parts, const Segment& segment, const std::function<bool(const Part&)>& wanted) {
  for (const Part& part : segment.parts) {
    if (!wanted || wanted(part)) parts.push_back({&segment, &part});
  }
}

int64_t memory_bytes_of(const Parts& parts) {
  int64_t bytes = 0;
  for (const PartOf& of : parts) bytes += of.part->memory_bytes;
  return bytes;
}

Runs open_parts(Cluster& cluster, const Version& version, const Parts& parts, const StoredLayout& layout,
                const Stripes& stripes) {
  const std::vector<BlockRange> ranges = locate(cluster, version, parts);
  Runs opened{{}, layout.types(), memory_bytes_of(parts)};

  // A run holds a block or two in memory. With too many days for that, the shuffle merges them, and may
  // spill.
  int64_t held_bytes = 0;
  for (const PartOf& of : parts) held_bytes += of.part->memory_bytes / of.part->blocks;
  if (held_bytes > cluster.budget_bytes() / 8) {
    opened.runs =
        regroup(cluster, stripes, [&](const Sink& sink) { send_blocks(cluster, ranges, layout, sink); });
    return opened;
  }
  for (const BlockRange& range : ranges) {
    std::vector<SortedRun::Block> blocks;
    for (const BlockEntry& block : std::span(range.reader->blocks()).subspan(range.first, range.count)) {
      blocks.push_back({block.hashes, block.memory_bytes});
    }
    opened.runs.emplace_back(std::move(blocks), [range, layout](size_t block) {
      return range.reader->read(range.first + block, layout);
    });
  }
  return opened;
}

}  // namespace zipper
