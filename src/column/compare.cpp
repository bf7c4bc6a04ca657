#include "column/compare.hpp"

namespace zipper {
namespace {

template <class Equal>
void keep_where(std::vector<RowPair>& pairs, Equal equal) {
  size_t kept = 0;
  for (const RowPair pair : pairs) {
    pairs[kept] = pair;
    kept += equal(pair.left, pair.right) ? 1 : 0;
  }
  pairs.resize(kept);
}

void keep_equal(const Column& column, std::vector<RowPair>& pairs) {
  if (column.type().is_bytes()) {
    keep_where(pairs, [&](Row a, Row b) { return column.text(a) == column.text(b); });
  } else {
    visit_width(column.type(), [&]<class T>(T) {
      keep_where(pairs, [values = column.values<T>()](Row a, Row b) { return values[a] == values[b]; });
    });
  }
  if (column.may_have_nulls()) {
    keep_where(pairs, [&](Row a, Row b) { return column.is_null(a) == column.is_null(b); });
  }
}

}  // namespace

std::strong_ordering compare(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  if (a.is_null(a_row) || b.is_null(b_row)) return b.is_null(b_row) <=> a.is_null(a_row);
  if (a.type().is_bytes()) return a.text(a_row) <=> b.text(b_row);
  if (a.type().kind == Kind::float64) {
    return std::strong_order(a.values<double>()[a_row], b.values<double>()[b_row]);
  }
  return visit_width(a.type(), [&]<class T>(T) { return a.values<T>()[a_row] <=> b.values<T>()[b_row]; });
}

std::strong_ordering compare(const Chunk& a, size_t a_row, const Chunk& b, size_t b_row,
                             std::span<const size_t> columns) {
  for (const size_t column : columns) {
    if (const auto order = compare(a[column], a_row, b[column], b_row); order != 0) return order;
  }
  return std::strong_ordering::equal;
}

void keep_equal(const Chunk& chunk, std::span<const size_t> columns, std::vector<RowPair>& pairs) {
  // Fixed-width columns are cheaper, and the last ones are often times that differ in every changed row.
  for (const bool bytes : {false, true}) {
    for (auto column = columns.rbegin(); column != columns.rend(); ++column) {
      if (chunk[*column].type().is_bytes() == bytes) keep_equal(chunk[*column], pairs);
    }
  }
}

}  // namespace zipper
