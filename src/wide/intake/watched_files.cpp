#include "wide/intake/watched_files.hpp"

#include <fcntl.h>

#include <filesystem>

#include "cluster/message.hpp"
#include "column/sort.hpp"
#include "wide/flow.hpp"

namespace zipper {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostRecentMarks = 32;

/// A file's name, then its mark.
StoredLayout marks_layout() {
  return {{{-10, Kind::int64}, {-11, Kind::int64}, {-12, Kind::int64}, {-13, Kind::int64}}, {-10}};
}

bool holds_marks(const Segment& segment) { return segment.layout == marks_layout(); }

uint64_t tail_before(const std::string& path, int64_t offset) {
  constexpr int64_t kTailBytes = 1024;
  std::string tail(std::min(offset, kTailBytes), '\0');
  tail.resize(File(path, O_RDONLY).read_at(offset - std::ssize(tail), tail.data(), tail.size()));
  return hash_bytes(tail);
}

Chunk rows_of(const FileMarks& marks) {
  std::vector<uint64_t> names, offsets, stamps, tails;
  for (const auto& [name, mark] : marks) {
    names.push_back(name);
    offsets.push_back(mark.offset);
    stamps.push_back(mark.stamp);
    tails.push_back(mark.tail);
  }
  Chunk rows;
  for (const auto* values : {&names, &offsets, &stamps, &tails})
    rows.columns.push_back(Column::of(Kind::int64, *values));
  rows = with_hashes(rows, columns_between(0, 1));
  return take(rows, sort_by_hash(hashes_of(rows)));
}

}  // namespace

WatchedFiles::WatchedFiles(Cluster& cluster, const Version& base)
    : cluster_(cluster), recent_(recent_marks_of(base.contents)) {
  const auto segment = std::ranges::find_if(base.contents.segments, holds_marks);
  if (segment == base.contents.segments.end()) return;
  const SegmentReader reader(cluster, base, *segment);
  for (size_t block = 0; cluster.is_root() && block < reader.blocks().size(); ++block) {
    const Chunk rows = reader.read(block, marks_layout());
    for (size_t row = 0; row < rows.size(); ++row) {
      older_[rows[1].values<uint64_t>()[row]] = {
          rows[2].values<int64_t>()[row], rows[3].values<uint64_t>()[row], rows[4].values<uint64_t>()[row]};
    }
  }
}

std::optional<FileRange> WatchedFiles::news_of(uint64_t name, FileRange file, const InputOptions& options,
                                               FileMark& mark) const {
  const FileMarks& marks = recent_.contains(name) ? recent_ : older_;
  const FileMark known = marks.contains(name) ? marks.at(name) : FileMark();
  mark.stamp = mix(file.end) + fs::last_write_time(file.path).time_since_epoch().count();
  if (file.end == 0 || mark.stamp == known.stamp) return std::nullopt;
  // Reading too much is harmless, as a replay changes nothing.
  if (file.end > known.offset && tail_before(file.path, known.offset) == known.tail)
    file.begin = known.offset;
  file = complete_lines(file, options);
  if (file.begin == file.end) return std::nullopt;
  mark.offset = file.end;
  mark.tail = tail_before(file.path, file.end);
  return file;
}

std::vector<FileRange> WatchedFiles::news(size_t side, const InputOptions& options) {
  const std::string found = cluster_.from_root([&] {
    Packer out;
    for (const FileRange& file : list_files(options.paths)) {
      const uint64_t name = hash_bytes(fs::absolute(file.path).lexically_normal().string()) + side;
      present_.insert(name);
      FileMark mark;
      if (const std::optional<FileRange> range = news_of(name, file, options, mark)) {
        out.text(range->path).number(range->begin).number(range->end).number(static_cast<int64_t>(name));
        out.number(static_cast<int64_t>(mark.stamp)).number(static_cast<int64_t>(mark.tail));
      }
    }
    return out.bytes;
  });
  std::vector<FileRange> ranges;
  for (Unpacker in{found}; !in.rest.empty();) {
    ranges.push_back({in.text(), in.number(), in.number()});
    FileMark& mark = recent_[in.number<uint64_t>()];
    mark = {ranges.back().end, in.number<uint64_t>(), in.number<uint64_t>()};
  }
  return ranges;
}

FileMarks WatchedFiles::save(Transaction& transaction, Version& next) const {
  if (recent_.size() <= kMostRecentMarks) return recent_;
  const std::unique_ptr<SegmentWriter> writer = transaction.start_segment(marks_layout());
  if (cluster_.is_root()) {
    FileMarks all = recent_;
    all.insert(older_.begin(), older_.end());
    std::erase_if(all, [&](const auto& entry) { return !present_.contains(entry.first); });
    writer->append(rows_of(all));
  }
  writer->end_rows();
  std::erase_if(next.contents.segments, holds_marks);
  next.contents.segments.push_back(writer->finish({}));
  return {};
}

}  // namespace zipper
