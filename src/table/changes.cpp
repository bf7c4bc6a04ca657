#include "table/changes.hpp"

#include "base/fail.hpp"
#include "cluster/slices.hpp"
#include "column/convert.hpp"
#include "column/difference.hpp"

namespace zipper {
namespace {

[[noreturn]] void refuse_other_key() {
  fail(Exit::refused,
       "the key's type has changed since that version, so every key is affected; export the whole table");
}

}  // namespace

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
  if (hashed_as(old.contents) != hashed_as(now.contents)) refuse_other_key();
  if (!now.contents.settings.timezone.empty()) rules_.zone.emplace(now.contents.settings.timezone);
}

/// The hashes, the columns that the table has now, and the dates.
Chunk Changes::rows_in(const TableScan& table, const Chunk& slice) const {
  const Chunk rows = rows_of(slice, columns_between(0, table.shape().columns()), table.states(slice));
  const std::span<const Day> days = rows[rows.columns.size() - 2].values<Day>();
  std::vector<Day> starts(days.begin(), days.end());
  Chunk comparable{{rows[kHashColumn]}};
  for (const TableColumn& column : now_.contents().columns) {
    const std::optional<size_t> index = table.shape().stored.index_of(column.id);
    // A row with a value that the column can no longer hold has changed, and gets a start that no row has.
    const auto on_lost = [&](Row row, const std::string&) {
      if (now_.contents().is_key(column)) refuse_other_key();
      starts[row] = kFirstDay - 1;
    };
    comparable.columns.push_back(index ? convert(rows[*index], column.type, rules_, on_lost)
                                       : Column::nulls(column.type, rows.size()));
  }
  comparable.columns.insert(comparable.columns.end(), {Column::of(Kind::date, starts), rows.columns.back()});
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
