#include "table/changes.hpp"

#include "base/fail.hpp"
#include "cluster/slices.hpp"
#include "column/convert.hpp"
#include "column/difference.hpp"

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
Chunk Changes::rows_in(const TableScan& table, const Chunk& slice) const {
  const Chunk rows = rows_of(slice, columns_between(0, table.shape().columns()), table.states(slice));
  Chunk comparable{{rows[kHashColumn]}};
  for (const TableColumn& column : now_.contents().columns) {
    const std::optional<size_t> index = table.shape().stored.index_of(column.id);
    comparable.columns.push_back(index
                                     ? convert(rows[*index], column.type, {}, [](Row, const std::string&) {})
                                     : Column::nulls(column.type, rows.size()));
  }
  comparable.columns.insert(comparable.columns.end(), rows.columns.end() - 2, rows.columns.end());
  return comparable;
}

void Changes::for_each(const Stripes& stripes, const std::function<void(const Chunk&)>& visit,
                       const std::function<void()>& end_round) {
  const auto open = [&](const TableScan& table) {
    return Runs{table.open(cluster_), table.shape().stored.types(), table.contents().memory_bytes()};
  };
  const auto compare = [&](const Chunk& now, const Chunk& old) {
    visit(differing_keys(rows_in(old_, old), rows_in(now_, now), key_columns(now_.contents())));
  };
  Runs now = open(now_);
  for_each_pair(cluster_, stripes, std::move(now), open(old_), /*left_leads=*/false, compare, end_round);
}

}  // namespace zipper
