#pragma once

// Sorted rows in about half their size, for the exchange and for holding or spilling what it brings. Packing
// costs little more than copying. This is not a stored format.

#include <span>
#include <vector>

#include "column/column.hpp"
#include "column/narrow.hpp"

namespace zipper {

/// Cuts `rows` into pieces of `counts` rows, appends them and returns their sizes: multiples of 8, and zero
/// for no rows. A piece's rows must be in order of hash, and no two pieces may share a hash.
std::vector<int64_t> pack(const Chunk& chunk, std::span<const Row> rows, std::span<const size_t> counts,
                          ByteSink& out);

/// A piece starts with this, and then a `PackedColumn` for each column.
struct PackedPiece {
  uint64_t rows;
  uint64_t columns;
  uint64_t unpacked_bytes;  ///< An estimate.
};

/// A value is stored only where it is not NULL and does not repeat the row above of the same hash. Each place
/// counts bytes from the start of the piece.
struct PackedColumn {
  Type type;
  Narrowing narrowing;
  uint64_t stored_at;   ///< A bitmap of the rows whose value is stored; zero for all.
  uint64_t valid_at;    ///< A bitmap of the rows that are not NULL; zero for all.
  uint64_t numbers_at;  ///< The quotients of the values, of each half of a decimal, or of the texts' lengths.
  uint64_t text_at;
};

}  // namespace zipper
