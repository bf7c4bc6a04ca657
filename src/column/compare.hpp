#pragma once

// Exact comparison of values. NULL equals NULL, differs from the empty string, and sorts first.

#include <compare>
#include <span>
#include <vector>

#include "column/column.hpp"

namespace zipper {

/// Orders two values of one type: numbers and times by value, text by its bytes.
std::strong_ordering compare(const Column& a, size_t a_row, const Column& b, size_t b_row);

/// Orders two rows of chunks with the same types, by the given columns in turn.
std::strong_ordering compare(const Chunk& a, size_t a_row, const Chunk& b, size_t b_row,
                             std::span<const size_t> columns);

/// A question for `keep_equal`. `label` is the caller's own.
struct RowPair {
  Row left;
  Row right;
  uint32_t label;
};

/// Removes the pairs whose rows differ in any of `columns`, and keeps the order of the rest.
void keep_equal(const Chunk& chunk, std::span<const size_t> columns, std::vector<RowPair>& pairs);
void keep_equal(const Column& column, std::vector<RowPair>& pairs);

}  // namespace zipper
