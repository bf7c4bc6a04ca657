#include "column/sorted_run.hpp"

namespace zipper {
namespace {

Piece rows_in(const Chunk& chunk, HashRange range) {
  const std::span<const Hash> hashes = hashes_of(chunk);
  if (hashes.front() > range.last) return {&chunk, 0, 0};
  const auto begin = std::ranges::lower_bound(hashes, range.first);
  const auto end = std::upper_bound(begin, hashes.end(), range.last);
  return {&chunk, static_cast<size_t>(begin - hashes.begin()), static_cast<size_t>(end - begin)};
}

}  // namespace

SortedRun::SortedRun(Chunk rows) { loaded_.push_back(std::move(rows)); }

void SortedRun::transform(const std::function<Chunk(Chunk)>& change) {
  for (Chunk& chunk : loaded_) chunk = change(std::move(chunk));
  std::erase_if(loaded_, [](const Chunk& chunk) { return chunk.empty(); });
  load_ = [load = std::move(load_), change](size_t block) {
    Chunk chunk = load(block);
    return chunk.empty() ? chunk : change(std::move(chunk));
  };
}

std::vector<SortedRun::Block>::const_iterator SortedRun::first_unloaded_from(Hash hash) const {
  return std::partition_point(blocks_.begin() + next_block_, blocks_.end(),
                              [&](const Block& block) { return block.hashes.last < hash; });
}

bool SortedRun::may_hold(HashRange range) const {
  const auto block = first_unloaded_from(range.first);
  return (block != blocks_.end() && block->hashes.first <= range.last) ||
         std::ranges::any_of(loaded_, [&](const Chunk& chunk) { return rows_in(chunk, range).count > 0; });
}

int64_t SortedRun::bytes_in(HashRange range) const {
  int64_t bytes = 0;
  for (const Chunk& chunk : loaded_) {
    if (const size_t rows = rows_in(chunk, range).count) bytes += chunk.byte_size() * rows / chunk.size();
  }
  auto block = first_unloaded_from(range.first);
  for (; block != blocks_.end() && block->hashes.first <= range.last; ++block) {
    const HashRange both{std::max(range.first, block->hashes.first),
                         std::min(range.last, block->hashes.last)};
    bytes += static_cast<int64_t>(block->bytes * (width_of(both) / width_of(block->hashes)));
  }
  return bytes;
}

void SortedRun::read(HashRange range, std::vector<Piece>& pieces) {
  while (!loaded_.empty() && hashes_of(loaded_.front()).back() < range.first) loaded_.pop_front();
  for (; next_block_ < blocks_.size() && blocks_[next_block_].hashes.first <= range.last; ++next_block_) {
    if (blocks_[next_block_].hashes.last < range.first) continue;
    if (Chunk rows = load_(next_block_); !rows.empty()) loaded_.push_back(std::move(rows));
  }
  for (const Chunk& chunk : loaded_) {
    if (const Piece piece = rows_in(chunk, range); piece.count > 0) pieces.push_back(piece);
  }
}

Slicer::Slicer(std::vector<SortedRun> runs, int64_t slice_bytes)
    : runs_(std::move(runs)), slice_bytes_(slice_bytes) {}

int64_t Slicer::bytes_in(HashRange range) const {
  int64_t bytes = 0;
  for (const SortedRun& run : runs_) bytes += run.bytes_in(range);
  return bytes;
}

void Slicer::for_each(HashRange range, const std::function<void(const Chunk&, double)>& visit) {
  std::vector<Piece> pieces;
  for (Hash first = range.first;;) {
    // Hashes are evenly spread, so the last width nearly always fits. It adapts where they are not.
    const auto next = [&] { return HashRange{first, first + std::min(width_, range.last - first)}; };
    int64_t bytes = bytes_in(next());
    for (; bytes > slice_bytes_ && width_ > 0; bytes = bytes_in(next())) width_ = (next().last - first) / 2;
    const HashRange slice = next();
    if (bytes < slice_bytes_ / 3 && slice.last < range.last) width_ |= width_ << 1 | 1;

    pieces.clear();
    for (SortedRun& run : runs_) run.read(slice, pieces);
    if (!pieces.empty()) visit(concat(pieces), width_of({range.first, slice.last}) / width_of(range));
    if (slice.last == range.last) return;
    first = slice.last + 1;
  }
}

}  // namespace zipper
