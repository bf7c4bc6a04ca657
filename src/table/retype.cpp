#include "table/retype.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cluster/shuffle.hpp"
#include "cluster/slices.hpp"
#include "column/convert.hpp"
#include "column/format.hpp"
#include "table/observation_writer.hpp"
#include "table/scan.hpp"

namespace zipper {
namespace {

Chunk converted(const Chunk& slice, const Shape& old, const Contents& contents, const ValueRules& rules) {
  Chunk result = slice;
  for (size_t i = 0; i < contents.columns.size(); ++i) {
    const TableColumn& column = contents.columns[i];
    const Column& before = slice[kFirstValueColumn + i];
    if (before.type() == column.type) continue;
    const auto refuse = [&](Row row, const std::string& = {}) {
      throw InputError(
          static_cast<int64_t>(hashes_of(slice)[row] >> 1),
          std::format("the column {} cannot become {}: {} has the value {}, which would not be kept exactly; "
                      "choose a wider type, or correct that batch with --replace",
                      quote(column.name), type_name(column.type), old.key_text(slice, row),
                      quote(to_text(before, row))));
    };
    const Column after = convert(before, column.type, rules, refuse);
    // Two keys must not become one, and a blank must not become NULL.
    const bool is_key = contents.is_key(column);
    const Column was = is_key ? to_text(before) : before;
    const Column now = is_key ? to_text(after) : after;
    for (Row row = 0; row < slice.size(); ++row) {
      if (was.is_null(row) != now.is_null(row) || (is_key && was.text(row) != now.text(row))) refuse(row);
    }
    result.columns[kFirstValueColumn + i] = after;
  }
  result.columns[kHashColumn] = hash_keys(result.select(old.roles.key));
  return result;
}

}  // namespace

void retype(Transaction& transaction, Version& next) {
  if (next.contents.segments.empty()) return;
  Cluster& cluster = transaction.cluster();
  Contents stored = next.contents;
  for (TableColumn& column : stored.columns) {
    column.type = std::ranges::find(transaction.base().contents.columns, column.id, &TableColumn::id)->type;
  }
  const Shape old(stored);
  const Shape shape(next.contents);
  ValueRules rules;
  if (!stored.settings.timezone.empty()) rules.zone.emplace(stored.settings.timezone);

  // A key of another type has another hash, so the rows go through the exchange.
  cluster.meter().phase("convert");
  Shuffle shuffle(cluster, Stripes::for_few(cluster, stored.memory_bytes()));
  std::vector<Chunk> round;
  for_each_slice(
      cluster, Stripes::in_rounds(cluster, stored.memory_bytes()),
      open_live(cluster, next, stored.segments, old.stored),
      [&](const Chunk& slice) { round.push_back(converted(slice, old, next.contents, rules)); },
      [&] {
        shuffle.add(round.empty() || transaction.dry_run() ? Chunk() : concat(round));
        round.clear();
      });
  if (transaction.dry_run()) return;

  cluster.meter().phase("write");
  ObservationWriter writer(transaction, shape.stored, next.ledger.next_tag);
  writer.copy(shuffle.stripes(), shuffle.finish(), shape.roles.key);
  next.contents.segments = {writer.finish(stored.live_batches())};
  next.contents.dead_tags.clear();
}

}  // namespace zipper
