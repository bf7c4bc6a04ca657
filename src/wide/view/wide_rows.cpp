#include "wide/view/wide_rows.hpp"

#include "column/compare.hpp"
#include "column/sort.hpp"
#include "formats/input.hpp"

namespace zipper {
namespace {

bool is_deleted(const Chunk& records, Row row) {
  return records[kRecordOperation].values<Operation>()[row] == Operation::remove;
}

void read_visits(Cluster& cluster, const WideTable& table, const Version& version, const Parts& parts,
                 const Sink& sink) {
  const Side& side = table.sides[0];
  std::vector<size_t> columns{kRecordDay, kRecordHour};
  columns.insert(columns.end(), table.shown[0].begin(), table.shown[0].end());
  const Stripes stripes = sink.stripes(cluster, memory_bytes_of(parts));
  for_each_slice(
      cluster, stripes, open_parts(cluster, version, parts, side.layout, stripes).runs,
      [&](const Chunk& slice) {
        sink.append(take(slice.select(columns), standing_records(slice, side, false)));
      },
      sink.end_round);
}

/// Joins slices of orders to the details that stand.
class OrderJoin {
 public:
  OrderJoin(const WideTable& table, const Days& days, bool unmatched)
      : table_(table), orders_(table.sides[0]), days_(days), unmatched_(unmatched) {}

  /// The columns of a detail's record that the join takes, after the hashes of its order's id.
  std::vector<size_t> detail_columns() const {
    std::vector<size_t> columns{table_.sides[1].link, table_.sides[1].id, kRecordDay};
    columns.insert(columns.end(), table_.shown[1].begin(), table_.shown[1].end());
    return columns;
  }

  Chunk join(const Chunk& details, const Chunk& orders) {
    order_rows_.clear();
    detail_rows_.clear();
    const Rows standing = standing_records(orders, orders_, false);
    Groups groups =
        details.empty() ? Groups{{}, {0}} : group_by_key(details, columns_between(kLink, kLink + 1));
    // Both are in the order of hash, then id.
    const auto order_of = [&, exact = !orders[orders_.id].type().is_bytes()](Row order, Row detail) {
      const auto by_hash = hashes_of(orders)[order] <=> hashes_of(details)[detail];
      return by_hash != 0 || exact ? by_hash : compare(orders[orders_.id], order, details[kLink], detail);
    };
    auto order = standing.begin();
    for (size_t group = 0; group < groups.size(); ++group) {
      const std::span<Row> rows = groups[group];
      sort_few(rows, [&](Row a, Row b) { return compare(details[kId], a, details[kId], b) < 0; });
      for (; order != standing.end() && order_of(*order, rows[0]) < 0; ++order) add(orders, *order, {});
      if (order != standing.end() && order_of(*order, rows[0]) == 0) {
        add(orders, *order++, rows);
      } else if (unmatched_) {
        for (const Row row : rows) add_pair(kNoRow, row, details[kDay].values<Day>()[row]);
      }
    }
    for (; order != standing.end(); ++order) add(orders, *order, {});
    return wide_rows(details, orders);
  }

 private:
  static constexpr size_t kLink = 1, kId = 2, kDay = 3, kFirstShown = 4;

  void add(const Chunk& orders, Row order, std::span<const Row> details) {
    if (is_deleted(orders, order) || details.empty() != unmatched_) return;
    const Day day = orders[kRecordDay].values<Day>()[order];
    if (unmatched_) add_pair(order, kNoRow, day);
    for (const Row detail : details) add_pair(order, detail, day);
  }

  void add_pair(Row order, Row detail, Day day) {
    if (days_ && !days_->contains(day)) return;
    order_rows_.push_back(order);
    detail_rows_.push_back(detail);
  }

  Column order_ids(const Chunk& details, const Chunk& orders) const {
    if (!unmatched_) return take(details[kLink], detail_rows_);
    Rows rows(order_rows_.size());
    std::ranges::transform(order_rows_, detail_rows_, rows.begin(), [&](Row order, Row detail) {
      return order != kNoRow ? order : static_cast<Row>(orders.size() + detail);
    });
    return take(concat(std::vector<Chunk>{{{orders[orders_.id]}}, {{details[kLink]}}})[0], rows);
  }

  Column hours_of(const Chunk& orders) const {
    const std::span<const int64_t> times = orders[*orders_.column("create_time")].values<int64_t>();
    std::vector<int32_t> hours(times.size());
    std::ranges::transform(times, hours.begin(), [](int64_t micros) {
      return static_cast<int32_t>((micros - day_of_micros(micros) * kMicrosPerDay) /
                                  (3600 * kMicrosPerSecond));
    });
    return Column::of(Kind::int32, hours);
  }

  Chunk wide_rows(const Chunk& details, const Chunk& orders) const {
    Chunk of_order{{orders[kRecordDay], hours_of(orders)}};
    append_columns(of_order, orders.select(table_.shown[0]));
    Chunk rows{{take_or_null(details[kId], detail_rows_), order_ids(details, orders)}};
    append_columns(rows, take_or_null(of_order, order_rows_));
    append_columns(rows, take_or_null(details.select(columns_between(kFirstShown, details.columns.size())),
                                      detail_rows_));
    return rows;
  }

  const WideTable& table_;
  const Side& orders_;
  const Days& days_;
  bool unmatched_;
  Rows order_rows_;
  Rows detail_rows_;
};

/// Sends on the details that stand, with the given columns after the hashes of the first.
void send_details(Cluster& cluster, const Version& version, const Side& side, const Parts& parts,
                  const std::vector<size_t>& columns, const Sink& sink) {
  // Each round is shuffled at once, which is quickest for about a chunk.
  constexpr int64_t kChunksPerStripe = 3;
  const Stripes stripes = sink.stripes(cluster, memory_bytes_of(parts) * kChunksPerStripe);
  const auto send = [&](const Chunk& slice) {
    Rows standing = standing_records(slice, side, false);
    std::erase_if(standing, [&](Row row) { return is_deleted(slice, row); });
    const Chunk all = slice.select(columns);
    sink.append(
        with_hashes(standing.size() == all.size() ? all : take(all, standing), columns_between(0, 1)));
  };
  for_each_slice(cluster, stripes, open_parts(cluster, version, parts, side.layout, stripes).runs, send,
                 sink.end_round);
}

}  // namespace

int64_t wide_bytes(const WideTable& table, const Contents& contents, const Days& days) {
  // An order's columns are repeated for each of its details.
  const std::vector<Parts> parts = parts_deciding(table, contents, days);
  return memory_bytes_of(parts[0]) + (table.has_details() ? 2 * memory_bytes_of(parts[1]) : 0);
}

void read_wide_rows(Cluster& cluster, const WideTable& table, const Version& version, const Days& days,
                    bool unmatched, const Sink& sink) {
  // A detail waits only if its order is on no day at all.
  const Days needed = unmatched ? Days() : days;
  const std::vector<Parts> parts = parts_deciding(table, version.contents, needed);
  cluster.meter().phase("scan");
  if (!table.has_details()) return read_visits(cluster, table, version, parts[0], sink);

  OrderJoin join(table, days, unmatched);
  const std::vector<size_t> columns = join.detail_columns();
  const Stripes stripes = sink.stripes(cluster, wide_bytes(table, version.contents, needed));
  Runs details{.types = {Kind::int64}, .bytes = memory_bytes_of(parts[1])};
  for (const size_t column : columns) details.types.push_back(table.sides[1].layout.types()[column]);
  details.runs = regroup(cluster, stripes, [&](const Sink& shuffle) {
    send_details(cluster, version, table.sides[1], parts[1], columns, shuffle);
  });
  cluster.meter().phase("join");
  for_each_pair(
      cluster, stripes, std::move(details),
      open_parts(cluster, version, parts[0], table.sides[0].layout, stripes),
      /*left_leads=*/!unmatched,
      [&](const Chunk& left, const Chunk& right) { sink.append(join.join(left, right)); }, sink.end_round);
}

}  // namespace zipper
