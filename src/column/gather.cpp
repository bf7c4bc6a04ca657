#include "column/gather.hpp"

#include <cstring>
#include <numeric>

#include "base/fail.hpp"

namespace zipper {
namespace {

Buffer concat_validity(std::span<const Piece> pieces, size_t column, size_t rows) {
  const auto nullable = [&](const Piece& piece) { return (*piece.chunk)[column].may_have_nulls(); };
  if (std::ranges::none_of(pieces, nullable)) return nullptr;
  const auto valid = std::make_unique_for_overwrite<uint8_t[]>(rows);
  size_t at = 0;
  for (const Piece& piece : pieces) {
    unpack_validity((*piece.chunk)[column], piece.begin, piece.count, &valid[at]);
    at += piece.count;
  }
  return pack_validity({valid.get(), rows});
}

Buffer concat_offsets(std::span<const Piece> pieces, size_t column, size_t rows) {
  Buffer offsets = allocate((rows + 1) * sizeof(int32_t));
  int32_t* __restrict out = mutable_data<int32_t>(offsets);
  *out = 0;
  for (const auto [chunk, begin, count] : pieces) {
    const int32_t* __restrict in = (*chunk)[column].offsets() + begin;
    const int32_t shift = *out - in[0];
    for (size_t i = 1; i <= count; ++i) out[i] = in[i] + shift;
    out += count;
  }
  return offsets;
}

Column concat_column(std::span<const Piece> pieces, size_t column, size_t rows) {
  const Type type = (*pieces[0].chunk)[column].type();
  size_t bytes = 0;
  for (const Piece& piece : pieces) bytes += (*piece.chunk)[column].raw(piece.begin, piece.count).size();
  Buffer values = type.is_bytes() ? allocate_text(bytes) : allocate(bytes);
  char* out = mutable_data<char>(values);
  for (const Piece& piece : pieces) {
    const std::string_view raw = (*piece.chunk)[column].raw(piece.begin, piece.count);
    out += raw.copy(out, raw.size());
  }
  return {type, rows, concat_validity(pieces, column, rows), std::move(values),
          type.is_bytes() ? concat_offsets(pieces, column, rows) : nullptr};
}

Buffer take_validity(const Column& column, std::span<const Row> rows) {
  if (!column.may_have_nulls()) return nullptr;
  const auto valid = std::make_unique_for_overwrite<uint8_t[]>(rows.size());
  take_valid(column, rows, valid.get());
  return pack_validity({valid.get(), rows.size()});
}

/// Copies texts of at most `kBytes` each, with one fixed-size move apiece.
template <size_t kBytes>
void copy_short_texts(const char* from, const int32_t* starts, const int32_t* offsets, size_t count,
                      char* __restrict to) {
  static_assert(kBytes <= kSlackBytes);
  for (size_t i = 0; i < count; ++i) std::memcpy(to + offsets[i], from + starts[i], kBytes);
}

Column take_text(const Column& column, std::span<const Row> rows) {
  const int32_t* in = column.offsets();
  const size_t count = rows.size();
  Buffer offsets = allocate((count + 1) * sizeof(int32_t));
  int32_t* __restrict out = mutable_data<int32_t>(offsets);
  const auto starts = std::make_unique_for_overwrite<int32_t[]>(count);
  size_t bytes = 0;
  int32_t longest = 0;
  for (size_t i = 0; i < count; ++i) {
    const int32_t* at = in + rows[i];
    const int32_t length = at[1] - at[0];
    starts[i] = at[0];
    out[i] = static_cast<int32_t>(bytes);
    bytes += length;
    longest = std::max(longest, length);
  }
  out[count] = static_cast<int32_t>(bytes);
  Buffer values = allocate_text(bytes);
  char* to = mutable_data<char>(values);
  if (longest <= 16) {
    copy_short_texts<16>(column.bytes(), starts.get(), out, count, to);
  } else if (longest <= 32) {
    copy_short_texts<32>(column.bytes(), starts.get(), out, count, to);
  } else {
    for (size_t i = 0; i < count; ++i)
      copy_with_slack(to + out[i], column.bytes() + starts[i], out[i + 1] - out[i]);
  }
  return {column.type(), count, take_validity(column, rows), std::move(values), std::move(offsets)};
}

/// The rows as pieces, where they come in runs long enough for that to be faster; else nothing.
std::vector<Piece> long_runs(const Chunk& chunk, std::span<const Row> rows) {
  constexpr size_t kLeastMeanRun = 24;
  size_t breaks = 0;
  for (size_t i = 1; i < rows.size(); ++i) breaks += rows[i] != rows[i - 1] + 1;
  if (rows.empty() || breaks * kLeastMeanRun > rows.size()) return {};
  std::vector<Piece> runs;
  size_t begin = 0;
  for (size_t i = 1; i <= rows.size(); ++i) {
    if (i < rows.size() && rows[i] == rows[i - 1] + 1) continue;
    runs.push_back({&chunk, rows[begin], i - begin});
    begin = i;
  }
  return runs;
}

}  // namespace

Chunk concat(std::span<const Piece> pieces) {
  ensure(!pieces.empty());
  if (pieces.size() == 1) return pieces[0].chunk->slice(pieces[0].begin, pieces[0].count);
  size_t rows = 0;
  for (const Piece& piece : pieces) rows += piece.count;
  ensure(rows < kNoRow);
  Chunk whole;
  for (size_t column = 0; column < pieces[0].chunk->columns.size(); ++column) {
    whole.columns.push_back(concat_column(pieces, column, rows));
  }
  return whole;
}

Chunk concat(std::span<const Chunk> chunks) {
  std::vector<Piece> pieces;
  for (const Chunk& chunk : chunks) pieces.push_back({&chunk, 0, chunk.size()});
  return concat(pieces);
}

Column take(const Column& column, std::span<const Row> rows) {
  if (column.type().is_bytes()) return take_text(column, rows);
  return visit_width(column.type(), [&]<class T>(T) {
    Buffer values = allocate(rows.size() * sizeof(T));
    T* __restrict out = mutable_data<T>(values);
    const T* in = column.values<T>().data();
    for (const Row row : rows) *out++ = in[row];
    return Column(column.type(), rows.size(), take_validity(column, rows), std::move(values));
  });
}

Chunk take(const Chunk& chunk, std::span<const Row> rows) {
  if (const std::vector<Piece> runs = long_runs(chunk, rows); !runs.empty()) return concat(runs);
  Chunk taken;
  for (const Column& column : chunk.columns) taken.columns.push_back(take(column, rows));
  return taken;
}

void take_valid(const Column& column, std::span<const Row> rows, uint8_t* __restrict valid) {
  const uint8_t* bitmap = column.validity();
  const size_t first = column.validity_offset();
  for (const Row row : rows) *valid++ = bit_at(bitmap, first + row);
}

std::vector<size_t> columns_between(size_t begin, size_t end) {
  std::vector<size_t> columns(end - begin);
  std::iota(columns.begin(), columns.end(), begin);
  return columns;
}

Column take_or_null(const Column& column, std::span<const Row> rows) {
  return take_or_null(Chunk{{column}}, rows)[0];
}

Chunk take_or_null(const Chunk& chunk, std::span<const Row> rows) {
  if (std::ranges::find(rows, kNoRow) == rows.end()) return take(chunk, rows);
  const Chunk padded = concat(std::vector{chunk, Chunk::nulls(chunk.types(), 1)});
  Rows bounded(rows.begin(), rows.end());
  for (Row& row : bounded) row = std::min<Row>(row, chunk.size());
  return take(padded, bounded);
}

}  // namespace zipper
