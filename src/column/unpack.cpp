#include "column/unpack.hpp"

#include <arrow/util/bitmap_ops.h>

#include <cstring>
#include <numeric>

#include "column/pack.hpp"
#include "column/sort.hpp"

namespace zipper {
namespace {

const PackedPiece& head_of(const Buffer& piece) { return *piece->data_as<PackedPiece>(); }

/// Reads narrowed numbers.
struct Numbers {
  const uint8_t* next;
  size_t width;
  uint64_t mask;
  uint64_t least;
  uint64_t divisor;

  uint64_t operator[](size_t index) const {
    uint64_t quotient = 0;
    std::memcpy(&quotient, next + index * width, sizeof quotient);
    return least + (quotient & mask) * divisor;
  }
};

/// How far one column of one piece has been read.
struct Reader {
  const uint8_t* stored;
  const uint8_t* valid;
  Numbers numbers;
  const uint8_t* text;
  size_t count = 0;  ///< Of the values that the block under way takes.
};

/// Takes rows from the front of all pieces, a range of hashes at a time.
class Merger {
 public:
  explicit Merger(std::vector<Buffer> pieces) : pieces_(std::move(pieces)), windows_(pieces_.size()) {
    size_t most_rows = 0;
    for (const Buffer& piece : pieces_) most_rows = std::max<size_t>(most_rows, head_of(piece).rows);
    all_rows_.assign(most_rows / 8 + 1, UINT8_MAX);
    columns_.resize(head_of(pieces_[0]).columns);
    for (const Buffer& piece : pieces_) {
      const auto* packed = reinterpret_cast<const PackedColumn*>(piece->data() + sizeof(PackedPiece));
      for (ColumnReaders& column : columns_) add_reader(piece->data(), *packed++, column);
    }
  }

  /// The hash of any row. Only before the first `through`.
  Hash hash_at(size_t piece, size_t row) const {
    const Reader& hashes = columns_[0].readers[piece];
    return hashes.numbers[arrow::internal::CountSetBits(hashes.stored, 0, static_cast<int64_t>(row) + 1) - 1];
  }

  /// The rows that are left with hashes up to `last`, in order.
  Chunk through(Hash last) {
    size_t rows = 0;
    for (size_t piece = 0; piece < pieces_.size(); ++piece) rows += advance(piece, last);
    Rows places(rows);
    std::iota(places.begin(), places.end(), 0);
    const Column hashes = read(columns_[0], places);
    const Rows order = sort_by_hash(hashes.values<Hash>());
    for (Row place = 0; place < rows; ++place) places[order[place]] = place;
    Chunk chunk{{take(hashes, order)}};
    for (ColumnReaders& column : std::span(columns_).subspan(1))
      chunk.columns.push_back(read(column, places));
    return chunk;
  }

 private:
  struct Window {
    size_t begin = 0;
    size_t end = 0;
  };
  struct ColumnReaders {
    Type type;
    bool has_nulls = false;
    std::vector<Reader> readers;
  };

  void add_reader(const uint8_t* piece, const PackedColumn& packed, ColumnReaders& column) const {
    const auto bitmap = [&](uint64_t at) { return at != 0 ? piece + at : all_rows_.data(); };
    const auto [least, divisor, bytes] = packed.narrowing;
    const auto mask = static_cast<uint64_t>((Uint128{1} << (8 * bytes)) - 1);
    column.type = packed.type;
    column.has_nulls |= packed.valid_at != 0;
    column.readers.push_back({bitmap(packed.stored_at),
                              bitmap(packed.valid_at),
                              {piece + packed.numbers_at, static_cast<size_t>(bytes), mask, least, divisor},
                              piece + packed.text_at});
  }

  size_t advance(size_t piece, Hash last) {
    const Reader& hashes = columns_[0].readers[piece];
    const size_t rows = head_of(pieces_[piece]).rows;
    const size_t begin = windows_[piece].end;
    size_t end = begin;
    for (size_t seen = 0; end < rows; ++end) {
      seen += bit_at(hashes.stored, end);
      if (hashes.numbers[seen - 1] > last) break;
    }
    windows_[piece] = {begin, end};
    return end - begin;
  }

  /// The windows' rows end to end, each moved to its place.
  Column read(ColumnReaders& column, const Rows& places) {
    const size_t count = 1 + trace(column, places);
    Buffer validity;
    if (column.has_nulls) {
      validity = allocate(count / 8 + 1);
      std::memset(validity->mutable_data(), UINT8_MAX, validity->size());
      validity->mutable_data()[0] ^= 1;
    }
    if (column.type.is_bytes()) return take(read_texts(column, count, std::move(validity)), sources_);
    Buffer values = allocate(count * column.type.width());
    std::memset(values->mutable_data(), 0, column.type.width());
    visit_width(column.type, [&]<class T>(T) { read_numbers(column, mutable_data<T>(values) + 1); });
    return take(Column(column.type, count, std::move(validity), std::move(values)), sources_);
  }

  /// Finds the source of each row among the stored values, which count from one, as zero stands for NULL.
  /// Returns their count.
  size_t trace(ColumnReaders& column, const Rows& places) {
    sources_.resize(places.size());
    Row* __restrict const sources = sources_.data();
    const Row* place = places.data();
    Row count = 0;
    for (size_t piece = 0; piece < pieces_.size(); ++piece) {
      Reader& reader = column.readers[piece];
      const auto [begin, end] = windows_[piece];
      const Row before = count;
      // The pieces lie far apart, and each gives too little for the processor to see the pattern.
      const size_t later = std::min(piece + 6, pieces_.size() - 1);
      __builtin_prefetch(column.readers[later].stored + windows_[later].begin / 8);
      __builtin_prefetch(column.readers[later].valid + windows_[later].begin / 8);
      __builtin_prefetch(column.readers[later].numbers.next, 0, 2);
      __builtin_prefetch(column.readers[later].text, 0, 2);
      if (reader.stored == all_rows_.data()) {
        for (size_t row = begin; row < end; ++row) sources[*place++] = ++count;
      } else {
        for (size_t row = begin; row < end; ++row) {
          count += bit_at(reader.stored, row);
          sources[*place++] = count & -bit_at(reader.valid, row);
        }
      }
      reader.count = count - before;
    }
    return count;
  }

  template <class T>
  static void read_numbers(ColumnReaders& column, T* __restrict out) {
    for (Reader& reader : column.readers) {
      const Reader& later = *std::min(&reader + 3, &column.readers.back());
      for (size_t at = 64; at < std::min<size_t>(later.count * later.numbers.width, 2048); at += 64)
        __builtin_prefetch(later.numbers.next + at);
      const Numbers numbers = reader.numbers;
      for (size_t i = 0, count = reader.count; i < count; ++i) {
        if constexpr (sizeof(T) > sizeof(uint64_t)) {
          *out++ = static_cast<T>(Uint128{numbers[2 * i + 1]} << 64 | numbers[2 * i]);
        } else {
          *out++ = static_cast<T>(numbers[i]);
        }
      }
      reader.numbers.next += reader.count * numbers.width * (sizeof(T) > sizeof(uint64_t) ? 2 : 1);
    }
  }

  static Column read_texts(ColumnReaders& column, size_t count, Buffer validity) {
    Buffer offsets = allocate((count + 1) * sizeof(int32_t));
    int32_t* end = mutable_data<int32_t>(offsets) + 1;
    end[-1] = end[0] = 0;
    read_numbers(column, end + 1);
    size_t bytes = 0;
    for (size_t i = 1; i < count; ++i) end[i] = static_cast<int32_t>(bytes += end[i]);
    Buffer values = allocate_text(bytes);
    for (size_t piece = 0; piece < column.readers.size(); ++piece) {
      Reader& reader = column.readers[piece];
      const size_t size = end[reader.count] - end[0];
      const uint8_t* later = column.readers[std::min(piece + 2, column.readers.size() - 1)].text;
      for (size_t at = 0; at < std::min<size_t>(size, 2048); at += 64) __builtin_prefetch(later + at);
      std::memcpy(values->mutable_data() + end[0], reader.text, size);
      reader.text += size;
      end += reader.count;
    }
    return {column.type, count, std::move(validity), std::move(values), std::move(offsets)};
  }

  std::vector<Buffer> pieces_;
  std::vector<uint8_t> all_rows_;  // Stands in for a bitmap that a piece lacks.
  std::vector<ColumnReaders> columns_;
  std::vector<Window> windows_;  // Each piece's rows in the block under way.
  Rows sources_;
};

/// Cuts the hashes into blocks of about equal size, by a sample of the rows that is weighted by their bytes.
std::vector<SortedRun::Block> plan_blocks(const Merger& merger, std::span<const Buffer> pieces,
                                          int64_t block_bytes) {
  constexpr int64_t kSamplesPerBlock = 32;
  const int64_t stride_bytes = block_bytes / kSamplesPerBlock + 1;
  std::vector<Hash> samples;
  HashRange all{UINT64_MAX, 0};
  int64_t passed_bytes = 0;
  for (size_t piece = 0; piece < pieces.size(); ++piece) {
    const size_t rows = head_of(pieces[piece]).rows;
    const auto bytes = static_cast<int64_t>(head_of(pieces[piece]).unpacked_bytes);
    all = {std::min(all.first, merger.hash_at(piece, 0)),
           std::max(all.last, merger.hash_at(piece, rows - 1))};
    for (;;) {
      // Samples at a fixed stride could meet pieces of one size at the same place each time.
      const size_t index = samples.size();
      const auto at = static_cast<int64_t>(index * stride_bytes + mix(index) % stride_bytes) - passed_bytes;
      if (at >= bytes) break;
      samples.push_back(merger.hash_at(piece, at * rows / bytes));
    }
    passed_bytes += bytes;
  }
  std::ranges::sort(samples);
  std::vector<SortedRun::Block> blocks;
  for (auto begin = samples.begin(); blocks.empty() || blocks.back().hashes.last < all.last;) {
    const Hash last = samples.end() - begin > kSamplesPerBlock ? begin[kSamplesPerBlock - 1] : all.last;
    const auto end = std::upper_bound(begin, samples.end(), last);
    blocks.push_back(
        {{blocks.empty() ? all.first : blocks.back().hashes.last + 1, last}, (end - begin) * stride_bytes});
    begin = end;
  }
  return blocks;
}

}  // namespace

Chunk unpack(std::vector<Buffer> pieces) { return Merger(std::move(pieces)).through(UINT64_MAX); }

SortedRun unpack_in_blocks(std::vector<Buffer> pieces, int64_t block_bytes) {
  const auto merger = std::make_shared<Merger>(pieces);
  const std::vector<SortedRun::Block> blocks = plan_blocks(*merger, pieces, block_bytes);
  // A run in memory can say exactly which hashes it holds.
  if (blocks.size() == 1) return SortedRun(merger->through(UINT64_MAX));
  return {blocks, [merger, blocks, next = size_t{0}](size_t block) mutable {
            for (; next < block; ++next) merger->through(blocks[next].hashes.last);
            return merger->through(blocks[next++].hashes.last);
          }};
}

}  // namespace zipper
