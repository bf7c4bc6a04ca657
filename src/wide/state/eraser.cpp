#include "wide/state/eraser.hpp"

#include <numeric>

#include "column/sort.hpp"
#include "store/directory.hpp"
#include "table/erasure.hpp"

namespace zipper {

Schema Eraser::erasable_columns(const WideTable& table) {
  Schema columns;
  for (const Side& side : table.sides) {
    for (const auto& [name, column] : side.erasable) {
      if (!find_field(columns, name)) columns.push_back({name, side.layout.types()[column]});
    }
  }
  return columns;
}

Eraser::Eraser(Cluster& cluster, const WideTable& table, const Version& version)
    : cluster_(cluster), table_(table), keys_(cluster, version), new_ids_(table.sides.size()) {}

/// A value is erased together with its column's number, so that user 7 and order 7 stay apart.
Chunk Eraser::named(const std::string& column, const Column& values) const {
  const auto number = static_cast<int32_t>(find_field(erasable_columns(table_), column).value());
  return {{Column::filled(Kind::int32, values.size(), number), values}};
}

void Eraser::propose(const std::string& column, const Column& values) {
  keys_.propose(named(column, values));
  anywhere_ = true;
}

Rows Eraser::surviving(const Side& side, const Chunk& records) const {
  Rows rows(records.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (const auto& [name, column] : side.erasable) {
    Rows kept = keys_.surviving(named(name, take(records[column], rows)));
    for (Row& row : kept) row = rows[row];
    rows = std::move(kept);
  }
  return rows;
}

Chunk Eraser::admit(const Side& side, const Chunk& records) {
  if (keys_.size() == 0 || records.empty()) return records;
  const Rows kept = surviving(side, records);
  if (kept.size() == records.size()) return records;
  if (side.latest_wins) {
    const Rows dropped =
        rows_where(records.size(), [&](Row row) { return !std::ranges::binary_search(kept, row); });
    const Column ids = take(records[side.id], dropped);
    const Chunk digested = named(side.erasable.back().name, ids);
    keys_.propose(digested);
    new_ids_[&side - table_.sides.data()].add(bounds_of(take(ids, keys_.surviving(digested))));
  }
  return take(records, kept);
}

int64_t Eraser::share() {
  for (Bounds& ids : new_ids_) ids = {cluster_.min(ids.least), cluster_.max(ids.most)};
  const int64_t added = keys_.share(cluster_);
  has_news_ |= added > 0;
  return added;
}

bool Eraser::may_hold_news(const Side& side, const Part& part) const {
  return anywhere_ || part.ids.overlaps(new_ids_[&side - table_.sides.data()]) ||
         part.links.overlaps(new_ids_[0]);
}

/// Counts the segment's erased records, and erases their ids.
int64_t Eraser::find_erased(const Version& all, const Side& side, const Segment& segment) {
  Parts parts;
  add_parts(parts, segment, [&](const Part& part) { return may_hold_news(side, part); });
  const Stripes stripes = Stripes::for_few(cluster_, memory_bytes_of(parts));
  int64_t found = 0;
  for_each_slice(cluster_, stripes, open_parts(cluster_, all, parts, side.layout, stripes).runs,
                 [&](const Chunk& slice) { found += std::ssize(slice) - std::ssize(admit(side, slice)); });
  share();
  return cluster_.sum(found);
}

Segment Eraser::rewrite(Transaction& transaction, const Version& all, const Side& side,
                        const Segment& segment) {
  Parts parts;
  add_parts(parts, segment);
  const Stripes stripes = Stripes::for_few(cluster_, segment.memory_bytes);
  Runs records = open_parts(cluster_, all, parts, side.layout, stripes);
  PartWriter writer = write_records(transaction, side);
  for_each_slice(cluster_, stripes, std::move(records.runs), [&](const Chunk& slice) {
    const Chunk kept = take(slice, surviving(side, slice));
    if (!kept.empty()) writer.append(take(kept, sort_by_hash(hashes_of(kept))));
  });
  return writer.finish();
}

int64_t Eraser::remove(Transaction& transaction, Version& next) {
  Version all = load_all_segments(cluster_, transaction.base());
  std::vector<Segment>& segments = all.contents.segments;
  for (const Segment& segment : next.contents.segments) {
    if (std::ranges::count(segments, segment.file, &Segment::file) == 0) segments.push_back(segment);
  }
  int64_t removed = 0;
  for (const Side& side : table_.sides) {
    // An id that one segment condemns may have other records in a segment that was already passed.
    for (const Segment& segment : segments) {
      if (side.latest_wins && side.is_in(segment)) find_erased(all, side, segment);
    }
    for (const Segment& segment : segments) {
      const int64_t found = side.is_in(segment) ? find_erased(all, side, segment) : 0;
      removed += found;
      if (found > 0 && !transaction.dry_run())
        replace_segment(next, segment, rewrite(transaction, all, side, segment));
    }
  }
  if (!transaction.dry_run()) keys_.save(transaction, next.ledger);
  return removed;
}

}  // namespace zipper
