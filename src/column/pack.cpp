#include "column/pack.hpp"

#include <arrow/util/bitmap_ops.h>

#include <cstring>

#include "column/compare.hpp"
#include "column/gather.hpp"
#include "column/hash.hpp"

namespace zipper {
namespace {

/// Each of `rows` that has the hash of the one before it, paired with that one and labelled with its place.
/// They come in the chunk's own order, so that comparing them reads each column from front to back.
std::vector<RowPair> same_hash_pairs(const Chunk& chunk, std::span<const Row> rows) {
  const std::span<const Hash> hashes = hashes_of(chunk);
  Rows places(chunk.size());
  for (Row at = 1; at < rows.size(); ++at)
    places[rows[at]] = hashes[rows[at - 1]] == hashes[rows[at]] ? at : 0;
  std::vector<RowPair> pairs;
  for (const Row row : rows_where(places.size(), [&](Row at) { return places[at] != 0; }))
    pairs.push_back({rows[places[row] - 1], row, places[row]});
  return pairs;
}

/// Reading a column in order, ahead of picking from all over it, is faster than waiting for each value.
void warm(const Column& column) {
  const auto fetch = [](const void* first, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64) __builtin_prefetch(static_cast<const char*>(first) + at, 0, 2);
  };
  if (column.type().is_bytes()) fetch(column.offsets(), column.size() * sizeof(int32_t));
  fetch(column.raw(0, column.size()).data(), column.raw(0, column.size()).size());
}

template <class T>
Narrowing put_numbers(std::span<const T> values, ByteSink& out) {
  const auto quotients = std::make_unique_for_overwrite<std::make_unsigned_t<T>[]>(values.size());
  const Narrowing narrowing = narrow(values, quotients.get());
  const size_t width = narrowing.bytes;
  char* to = out.reserve(values.size() * width);
  for (const auto quotient : std::span(quotients.get(), width > 0 ? values.size() : 0)) {
    std::memcpy(to, &quotient, sizeof quotient);
    to += width;
  }
  out.advance(values.size() * width);
  return narrowing;
}

Narrowing put_numbers(std::span<const Int128> values, ByteSink& out) {
  std::vector<int64_t> halves(2 * values.size());
  std::ranges::copy(std::as_bytes(values), reinterpret_cast<std::byte*>(halves.data()));
  return put_numbers<int64_t>(halves, out);
}

/// One column of all pieces, without its NULLs and repeats.
class Thinned {
 public:
  Thinned(const Column& column, std::span<const Row> rows, std::vector<RowPair> repeats) {
    warm(column);
    if (column.may_have_nulls()) {
      valid_.resize(rows.size());
      take_valid(column, rows, valid_.data());
    }
    keep_equal(column, repeats);
    if (repeats.size() > rows.size() / 16) {
      stored_ = valid_;
      stored_.resize(rows.size(), 1);
      uint8_t* const stored = stored_.data();
      for (const RowPair pair : repeats) stored[pair.label] = 0;
    }
    Rows kept(flags().size());
    Row* next = kept.data();
    const uint8_t* flag = flags().data();
    for (const Row row : rows.first(kept.size())) {
      *next = row;
      next += *flag++;
    }
    values_ = take(column.without_validity(), kept.empty() ? rows : std::span<const Row>(kept.data(), next));
  }

  /// Appends the next `piece.rows` rows to the piece that begins at `start`, and adds to its unpacked size.
  PackedColumn put(PackedPiece& piece, size_t start, ByteSink& out) {
    const auto put_bitmap = [&](std::span<const uint8_t> all, uint64_t& at) -> size_t {
      const Buffer bitmap = all.empty() ? nullptr : pack_validity(all.subspan(next_row_, piece.rows));
      if (!bitmap) return piece.rows;
      at = out.size() - start;
      out.append(std::string_view(*bitmap));
      return arrow::internal::CountSetBits(bitmap->data(), 0, static_cast<int64_t>(piece.rows));
    };
    const Type type = values_.type();
    PackedColumn packed{.type = type};
    const size_t present = put_bitmap(valid_, packed.valid_at);
    packed.stored_at = packed.valid_at;
    const size_t count = stored_.empty() ? present : put_bitmap(stored_, packed.stored_at);
    const Column values = values_.slice(next_value_, count);
    next_row_ += piece.rows;
    next_value_ += count;

    packed.numbers_at = out.size() - start;
    if (type.is_bytes()) {
      packed.narrowing = put_numbers<int32_t>(lengths_of(values), out);
      packed.text_at = out.size() - start;
      out.append(values.raw(0, count));
      piece.unpacked_bytes += values.raw(0, count).size() * present / std::max<size_t>(count, 1);
    } else {
      visit_width(type, [&]<class T>(T) { packed.narrowing = put_numbers(values.values<T>(), out); });
    }
    piece.unpacked_bytes += piece.rows * (type.is_bytes() ? sizeof(int32_t) : type.width());
    return packed;
  }

 private:
  const std::vector<uint8_t>& flags() const { return stored_.empty() ? valid_ : stored_; }

  // A byte a row. Empty for no NULLs, and for too few repeats to pay for their bitmap.
  std::vector<uint8_t> valid_;
  std::vector<uint8_t> stored_;
  Column values_;
  size_t next_row_ = 0;
  size_t next_value_ = 0;
};

}  // namespace

std::vector<int64_t> pack(const Chunk& chunk, std::span<const Row> rows, std::span<const size_t> counts,
                          ByteSink& out) {
  std::vector<int64_t> sizes(counts.size());
  if (rows.empty()) return sizes;
  const std::vector<RowPair> pairs = same_hash_pairs(chunk, rows);
  std::vector<Thinned> columns;
  columns.reserve(chunk.columns.size());
  for (const Column& column : chunk.columns) columns.emplace_back(column, rows, pairs);

  for (size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] == 0) continue;
    const size_t start = out.size();
    PackedPiece piece{counts[index], columns.size(), 0};
    const size_t head_bytes = sizeof piece + columns.size() * sizeof(PackedColumn);
    out.reserve(head_bytes);
    out.advance(head_bytes);
    for (size_t i = 0; i < columns.size(); ++i) {
      const PackedColumn column = columns[i].put(piece, start, out);
      std::memcpy(out.data() + start + sizeof piece + i * sizeof column, &column, sizeof column);
    }
    std::memcpy(out.data() + start, &piece, sizeof piece);
    out.append(std::string(-out.size() % alignof(PackedPiece), '\0'));
    sizes[index] = static_cast<int64_t>(out.size() - start);
  }
  return sizes;
}

}  // namespace zipper
