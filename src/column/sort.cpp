#include "column/sort.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "column/compare.hpp"

namespace zipper {
namespace {

/// Finishes a sort in which every row is already in its bucket, and so close to its place.
void insertion_sort(std::span<const Hash> hashes, Rows& order) {
  Hash highest = hashes[order[0]];
  for (size_t i = 1; i < order.size(); ++i) {
    const Row row = order[i];
    const Hash hash = hashes[row];
    if (hash >= highest) {
      highest = hash;
      continue;
    }
    size_t at = i;
    for (; at > 0 && hash < hashes[order[at - 1]]; --at) order[at] = order[at - 1];
    order[at] = row;
  }
}

/// Sorts by key each group in which keys share a hash, and gives those keys groups of their own.
void split_collisions(const Chunk& chunk, std::span<const size_t> key, Groups& groups) {
  const auto order_of = [&](Row a, Row b) { return compare(chunk, a, chunk, b, key); };
  Rows starts;
  for (size_t group = 0; group < groups.size(); ++group) {
    const std::span<Row> rows = groups[group];
    sort_few(rows, [&](Row a, Row b) { return order_of(a, b) < 0; });
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i == 0 || order_of(rows[i - 1], rows[i]) != 0) starts.push_back(groups.starts[group] + i);
    }
  }
  starts.push_back(groups.order.size());
  groups.starts = std::move(starts);
}

bool has_collisions(const Chunk& chunk, std::span<const size_t> key, const Groups& groups) {
  std::vector<RowPair> pairs;
  pairs.reserve(groups.order.size() - groups.size());
  for (size_t group = 0; group < groups.size(); ++group) {
    const std::span<const Row> rows = groups[group];
    for (const Row row : rows.subspan(1)) pairs.push_back({rows[0], row, 0});
  }
  const size_t asked = pairs.size();
  keep_equal(chunk, key, pairs);
  return pairs.size() != asked;
}

}  // namespace

Rows sort_by_hash(std::span<const Hash> hashes) {
  Rows order(hashes.size());
  if (std::ranges::is_sorted(hashes)) {
    std::iota(order.begin(), order.end(), 0);
    return order;
  }
  // A counting sort on the top bits of the hashes' range, with about two buckets for each row.
  const auto [least, most] = std::ranges::minmax(hashes);
  const int shift = std::max(0, static_cast<int>(std::bit_width(most - least)) -
                                    static_cast<int>(std::bit_width(hashes.size())) - 1);
  Rows ends(((most - least) >> shift) + 1);
  for (const Hash hash : hashes) ++ends[(hash - least) >> shift];
  Row total = 0;
  Row largest = 0;
  for (Row& end : ends) {
    largest = std::max(largest, end);
    total += std::exchange(end, total);
  }
  for (Row row = 0; row < hashes.size(); ++row) order[ends[(hashes[row] - least) >> shift]++] = row;

  constexpr Row kCrowded = 64;
  Row begin = 0;
  for (size_t bucket = 0; largest > kCrowded && bucket < ends.size(); begin = ends[bucket++]) {
    if (ends[bucket] - begin <= kCrowded) continue;
    sort_few(std::span(order).subspan(begin, ends[bucket] - begin),
             [&](Row a, Row b) { return hashes[a] < hashes[b]; });
  }
  insertion_sort(hashes, order);
  return order;
}

Groups group_by_key(const Chunk& chunk, std::span<const size_t> key) {
  const std::span<const Hash> hashes = hashes_of(chunk);
  Groups groups{sort_by_hash(hashes), Rows(hashes.size() + 1)};
  size_t count = 0;
  Hash previous = hashes.empty() ? 0 : ~hashes[groups.order[0]];
  for (Row at = 0; at < hashes.size(); ++at) {
    const Hash hash = hashes[groups.order[at]];
    groups.starts[count] = at;
    count += hash != std::exchange(previous, hash) ? 1 : 0;
  }
  groups.starts[count] = hashes.size();
  groups.starts.resize(count + 1);
  if (!hash_is_exact(chunk.select(key).types()) && has_collisions(chunk, key, groups)) {
    split_collisions(chunk, key, groups);
  }
  return groups;
}

}  // namespace zipper
