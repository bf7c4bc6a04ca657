#include "column/compare.hpp"

#include <array>
#include <cstring>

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

constexpr size_t kShortBytes = 32;
static_assert(kShortBytes <= kSlackBytes);

/// Short texts are compared without a branch, as neither their length nor the answer can be predicted.
bool same_text(const char* bytes, const int32_t* a, const int32_t* b) {
  static constexpr auto kMasks = [] {
    std::array<char, 2 * kShortBytes> masks{};
    std::fill_n(masks.begin(), kShortBytes, -1);
    return masks;
  }();
  using Words = uint64_t __attribute__((vector_size(16)));
  const size_t length = a[1] - a[0];
  const size_t other_length = b[1] - b[0];
  if (length > kShortBytes) [[unlikely]] {
    return length == other_length && std::memcmp(bytes + a[0], bytes + b[0], length) == 0;
  }
  const auto differing = [&](size_t at) {
    Words left, right, mask;
    std::memcpy(&left, bytes + a[0] + at, sizeof left);
    std::memcpy(&right, bytes + b[0] + at, sizeof right);
    std::memcpy(&mask, &kMasks[kShortBytes - length + at], sizeof mask);
    return (left ^ right) & mask;
  };
  const Words both = differing(0) | differing(sizeof(Words));
  return (both[0] | both[1] | (length ^ other_length)) == 0;
}

}  // namespace

void keep_equal(const Column& column, std::vector<RowPair>& pairs) {
  if (column.type().is_bytes()) {
    keep_where(pairs, [bytes = column.bytes(), offsets = column.offsets()](Row a, Row b) {
      return same_text(bytes, offsets + a, offsets + b);
    });
  } else {
    visit_width(column.type(), [&]<class T>(T) {
      keep_where(pairs, [values = column.values<T>()](Row a, Row b) { return values[a] == values[b]; });
    });
  }
  if (const uint8_t* valid = column.validity()) {
    keep_where(pairs, [valid, first = column.validity_offset()](Row a, Row b) {
      return bit_at(valid, first + a) == bit_at(valid, first + b);
    });
  }
}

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
