#include "table/changes.hpp"

#include <numeric>

#include "base/fail.hpp"
#include "column/compare.hpp"
#include "column/convert.hpp"

namespace zipper {

Changes::Changes(Cluster& cluster, const Version& old, const Version& now)
    : cluster_(cluster), old_(old), now_(now) {
  const auto hashed_as = [](const Contents& contents) {
    std::vector<Type> types;
    for (const size_t column : key_columns(contents)) {
      const Type type = contents.columns[column].type;
      types.push_back(type.is_integer() ? Kind::int64 : type);
    }
    return types;
  };
  if (hashed_as(old.contents) != hashed_as(now.contents)) {
    fail(Exit::refused,
         "the key's type has changed since version {}, so every key is affected; export the whole table",
         old.number);
  }
}

/// The hashes, the columns that the table has now, and the dates.
Chunk Changes::rows_in(const TableScan& table, Slicer& slicer, HashRange range) const {
  std::vector<Type> types{Kind::int64};
  for (const TableColumn& column : now_.contents().columns) types.push_back(column.type);
  types.insert(types.end(), 2, Kind::date);
  std::vector<size_t> all(table.shape().columns());
  std::iota(all.begin(), all.end(), 0);

  std::vector<Chunk> parts{Chunk::nulls(types, 0)};
  slicer.for_each(range, [&](const Chunk& slice, double) {
    const Chunk rows = rows_of(slice, all, table.states(slice));
    Chunk& part = parts.emplace_back(Chunk{{rows[kHashColumn]}});
    for (const TableColumn& column : now_.contents().columns) {
      const std::optional<size_t> index = table.shape().stored.index_of(column.id);
      part.columns.push_back(index ? convert(rows[*index], column.type, {}, [](Row, const std::string&) {})
                                   : Column::nulls(column.type, rows.size()));
    }
    part.columns.insert(part.columns.end(), rows.columns.end() - 2, rows.columns.end());
  });
  return concat(parts);
}

Chunk Changes::differing(const Chunk& old_rows, const Chunk& new_rows) const {
  const Chunk both = concat(std::vector{old_rows, new_rows});
  std::vector<size_t> key = key_columns(now_.contents());
  for (size_t& column : key) ++column;
  std::vector<size_t> values(both.columns.size() - 1);
  std::iota(values.begin(), values.end(), 1);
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

void Changes::for_each(const Stripes& stripes, const std::function<void(const Chunk&)>& visit,
                       const std::function<void()>& end_round) {
  Slicer old_slicer(old_.open(cluster_), cluster_.chunk_bytes());
  Slicer new_slicer(now_.open(cluster_), cluster_.chunk_bytes());
  // Both versions are cut at the same hashes, into parts of about a chunk.
  const int64_t bytes = old_.contents().memory_bytes() + now_.contents().memory_bytes();
  const uint64_t parts = bytes / cluster_.size() / stripes.rounds() / cluster_.chunk_bytes() + 1;
  for (int64_t round = 0; round < stripes.rounds(); ++round) {
    const std::optional<HashRange> stripe = stripes.range(cluster_.rank(), round);
    for (uint64_t part = 0; stripe && part < parts; ++part) {
      const Hash width = (stripe->last - stripe->first) / parts;
      const Hash first = stripe->first + part * width;
      const HashRange range{first, part + 1 == parts ? stripe->last : first + width - 1};
      const Chunk new_rows = rows_in(now_, new_slicer, range);
      visit(differing(rows_in(old_, old_slicer, range), new_rows));
      cluster_.meter().progress(
          static_cast<double>(round * parts + part + 1) / static_cast<double>(stripes.rounds() * parts),
          static_cast<int64_t>(new_rows.size()));
    }
    end_round();
  }
}

}  // namespace zipper
