#include "column/difference.hpp"

#include "column/compare.hpp"
#include "column/gather.hpp"
#include "column/sort.hpp"

namespace zipper {

Chunk differing_keys(const Chunk& old_rows, const Chunk& new_rows, std::vector<size_t> key) {
  const Chunk both = concat(std::vector{old_rows, new_rows});
  for (size_t& column : key) ++column;
  const std::vector<size_t> values = columns_between(1, both.columns.size());
  const Groups groups = group_by_key(both, key);
  const auto new_part = [&](size_t group) {
    const std::span<const Row> rows = groups[group];
    return std::span(std::ranges::lower_bound(rows, old_rows.size()), rows.end());
  };

  std::vector<RowPair> pairs;
  for (uint32_t group = 0; group < groups.size(); ++group) {
    const std::span<const Row> now = new_part(group);
    for (size_t i = 0; now.size() * 2 == groups[group].size() && i < now.size(); ++i)
      pairs.push_back({groups[group][i], now[i], group});
  }
  keep_equal(both, values, pairs);
  std::vector<size_t> matched(groups.size());
  for (const RowPair& pair : pairs) matched[pair.label] += 2;

  Rows key_rows, value_rows;
  std::vector<uint8_t> deleted;
  for (size_t group = 0; group < groups.size(); ++group) {
    if (matched[group] == groups[group].size()) continue;
    const std::span<const Row> now = new_part(group);
    for (const Row row : now.empty() ? groups[group].first(1) : now) {
      key_rows.push_back(row);
      value_rows.push_back(now.empty() ? kNoRow : row);
      deleted.push_back(now.empty() ? 1 : 0);
    }
  }
  Chunk result = take_or_null(both.select(values), value_rows);
  for (const size_t column : key) result.columns[column - 1] = take(both[column], key_rows);
  result.columns.push_back(Column::of(Kind::boolean, deleted));
  return result;
}

}  // namespace zipper
