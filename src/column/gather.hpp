#pragma once

// Copying rows, a column at a time.

#include <span>

#include "column/column.hpp"

namespace zipper {

/// Consecutive rows of a chunk that someone else keeps alive.
struct Piece {
  const Chunk* chunk;
  size_t begin;
  size_t count;
};

/// The pieces end to end. There must be at least one, and all have the same types.
Chunk concat(std::span<const Piece> pieces);
Chunk concat(std::span<const Chunk> chunks);

/// The given rows, in the given order. The result may share the source's buffers.
Column take(const Column& column, std::span<const Row> rows);
Chunk take(const Chunk& chunk, std::span<const Row> rows);

/// The same, with NULLs for each `kNoRow`.
Column take_or_null(const Column& column, std::span<const Row> rows);
Chunk take_or_null(const Chunk& chunk, std::span<const Row> rows);

/// Writes a byte for each given row of a column that may have NULLs: zero for a NULL, else one.
void take_valid(const Column& column, std::span<const Row> rows, uint8_t* valid);

/// The numbers from `begin` up to `end`.
std::vector<size_t> columns_between(size_t begin, size_t end);

/// The rows below `count` for which `keep(row)` holds.
template <class Keep>
Rows rows_where(size_t count, Keep keep) {
  Rows rows(count + 1);
  size_t kept = 0;
  for (Row row = 0; row < count; ++row) {
    rows[kept] = row;
    kept += keep(row) ? 1 : 0;
  }
  rows.resize(kept);
  return rows;
}

}  // namespace zipper
