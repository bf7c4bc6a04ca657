#pragma once

// Local sorting, in linear time for evenly spread hashes.

#include <span>

#include "column/column.hpp"
#include "column/hash.hpp"

namespace zipper {

/// The rows in rising order of hash. Equal hashes keep their order.
Rows sort_by_hash(std::span<const Hash> hashes);

/// A chunk's rows, brought together by key.
struct Groups {
  Rows order;   ///< Sorted by hash, then key. A key's rows keep their order.
  Rows starts;  ///< Where each key starts in `order`, and last the count of rows.

  size_t size() const { return starts.size() - 1; }
  std::span<const Row> operator[](size_t group) const {
    return {order.data() + starts[group], starts[group + 1] - starts[group]};
  }
  std::span<Row> operator[](size_t group) {
    return {order.data() + starts[group], starts[group + 1] - starts[group]};
  }
};

/// Groups a chunk whose first column holds the hashes of the columns `key`. Keys that share a hash stay
/// apart.
Groups group_by_key(const Chunk& chunk, std::span<const size_t> key);

/// A stable sort that is quick on the few rows that most keys have.
template <class T, class Less>
void sort_few(std::span<T> items, Less less) {
  constexpr size_t kFew = 24;
  if (items.size() > kFew) {
    if (!std::ranges::is_sorted(items, less)) std::ranges::stable_sort(items, less);
    return;
  }
  for (size_t i = 1; i < items.size(); ++i) {
    const T item = items[i];
    size_t at = i;
    for (; at > 0 && less(item, items[at - 1]); --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

}  // namespace zipper
