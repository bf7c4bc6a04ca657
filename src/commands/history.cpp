#include "base/text.hpp"
#include "cluster/slices.hpp"
#include "column/compare.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "commands/row_writer.hpp"
#include "store/directory.hpp"
#include "table/scan.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const History& command) {
  const TableScan table(load_version(cluster, command.table, command.version));
  const Chunk keys = parse_keys(table.contents(), command.keys);
  const Column hash_column = hash_keys(keys);
  const std::span<const Hash> hashes = hash_column.values<Hash>();
  const Rows by_hash = sort_by_hash(hashes);
  const std::vector<size_t>& key = table.shape().roles.key;
  const auto is_wanted = [&](const Chunk& slice, Row row) {
    const auto same_hash =
        std::ranges::equal_range(by_hash, hashes_of(slice)[row], {}, [&](Row at) { return hashes[at]; });
    return std::ranges::any_of(same_hash, [&](Row wanted) {
      size_t part = 0;
      return std::ranges::all_of(
          key, [&](size_t column) { return compare(slice[column], row, keys[part++], wanted) == 0; });
    });
  };

  OutputOptions output = command.output;
  output.sort = true;
  work_beside(cluster, output);
  cluster.meter().phase("look up");
  RowWriter writer(cluster, table.contents(), output, {.open_end = command.open_end, .timeline = true});
  for_each_slice(cluster, Stripes::whole(cluster),
                 table.open(cluster, blocks_holding({hashes.begin(), hashes.end()})),
                 [&](const Chunk& slice) {
                   const Chunk wanted =
                       take(slice, rows_where(slice.size(), [&](Row row) { return is_wanted(slice, row); }));
                   writer.append(wanted, table.states(wanted));
                 });
  const int64_t rows = writer.commit();
  return {rows == 0 ? "the table has no rows for that key" : count_of(rows, "row"), "", {{"rows", rows}}};
}

}  // namespace zipper
