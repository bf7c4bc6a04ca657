#include "wide/intake/new_records.hpp"

#include <utility>

#include "cluster/gather_rows.hpp"
#include "cluster/shuffle.hpp"

namespace zipper {
namespace {

void note_days(const Chunk& records, std::set<Day>& days) {
  if (records.empty()) return;
  std::optional<Day> last;
  for (const Day day : records[kRecordDay].values<Day>()) {
    if (std::exchange(last, day) != day) days.insert(day);
  }
}

std::set<Day> all_ranks_days(Cluster& cluster, const std::set<Day>& own) {
  const std::vector<Type> types{Kind::date};
  const Chunk all =
      all_gather_rows(cluster, types, {{{Column::of(Kind::date, std::vector(own.begin(), own.end()))}}});
  return {all[0].values<Day>().begin(), all[0].values<Day>().end()};
}

/// Gives each row a last column that says whether it is new.
void flag(std::vector<SortedRun>& runs, bool is_new) {
  for (SortedRun& run : runs) {
    run.transform([is_new](Chunk rows) {
      rows.columns.push_back(Column::filled<uint8_t>(Kind::boolean, rows.size(), is_new ? 1 : 0));
      return rows;
    });
  }
}

}  // namespace

NewRecords::NewRecords(Cluster& cluster, const WideTable& table, const Version& base,
                       const std::vector<std::optional<Feed>>& feeds, Transaction* transaction)
    : cluster_(cluster), table_(table), eraser_(cluster, table, base), read_records_(feeds.size()) {
  bool has_rejects_file = false;
  for (size_t side = 0; side < feeds.size(); ++side) {
    if (!feeds[side]) continue;
    Feed feed = *feeds[side];
    feed.append_rejects |= std::exchange(has_rejects_file, true);
    cluster.meter().phase("read");
    read(table.sides[side], feed, base.number == 0);
    if (transaction != nullptr) write_arrivals(*transaction);
  }
}

void NewRecords::read(const Side& side, const Feed& feed, bool is_first) {
  RecordsInput input(cluster_, table_.job, side, feed);
  std::optional<Chunk> records = input.next();
  const double first_bytes = records ? static_cast<double>(records->byte_size()) : 0;
  const double done = input.progress();
  const int64_t expected_bytes = cluster_.sum(static_cast<int64_t>(first_bytes / (done > 0 ? done : 1)));

  constexpr double kBudgetShare = 0.5;
  Shuffle shuffle(cluster_, Stripes::for_few(cluster_, expected_bytes),
                  kBudgetShare / static_cast<double>(table_.sides.size()));
  std::set<Day> days;
  int64_t count = 0, admitted = 0, bytes = 0;
  for (; cluster_.any(records.has_value()); records = input.next()) {
    const Chunk rows = records ? eraser_.admit(side, *records) : Chunk();
    // Reducing here keeps a busy device off the network.
    shuffle.add(rows, standing_records(rows, side, true));
    note_days(rows, days);
    count += records ? std::ssize(*records) : 0;
    admitted += std::ssize(rows);
    bytes += static_cast<int64_t>(rows.byte_size());
    cluster_.meter().progress(input.progress(), std::ssize(rows));
  }
  eraser_.share();
  if (is_first) input.note_empty_fields();

  const std::vector<int64_t> sums = cluster_.sum({count, count - admitted, bytes});
  read_records_[&side - table_.sides.data()] = sums[0];
  left_out_["erased"] += sums[1];
  for (const auto& [reason, rows] : input.finish()) left_out_[reason] += rows;
  if (sums[0] == sums[1]) return;
  arrivals_.push_back({&side, shuffle.stripes(), shuffle.finish(), all_ranks_days(cluster_, days), sums[2]});
}

/// Stored records that the new ones must beat to be worth storing, so that a replay stores nothing. They are
/// read only while that costs about as much as the batch did; otherwise compaction drops the repeats.
std::vector<SortedRun> NewRecords::beside_known(Arrivals& arrivals, const Version& base) {
  constexpr int64_t kAlwaysReadBytes = 16 << 20;
  constexpr int64_t kReadPerNewByte = 2;
  const Side& side = *arrivals.side;
  const Parts parts =
      parts_of(base.contents, side, [&](const Part& part) { return arrivals.days.contains(part.day); });
  if (memory_bytes_of(parts) > kAlwaysReadBytes + kReadPerNewByte * arrivals.bytes) return {};
  return open_parts(cluster_, base, parts, side.layout, arrivals.stripes).runs;
}

void NewRecords::write_side(Transaction& transaction, Arrivals& arrivals) {
  const Side& side = *arrivals.side;
  std::vector<SortedRun> runs = beside_known(arrivals, transaction.base());
  const bool compares = cluster_.any(!runs.empty());
  if (compares) {
    flag(runs, false);
    flag(arrivals.runs, true);
  }
  std::ranges::move(std::exchange(arrivals.runs, {}), std::back_inserter(runs));

  std::optional<PartWriter> writer;
  if (!transaction.dry_run()) writer.emplace(write_records(transaction, side));
  int64_t stored = 0;
  for_each_slice(cluster_, arrivals.stripes, std::move(runs), [&](Chunk slice) {
    Rows standing = standing_records(slice, side, true);
    if (compares) {
      std::erase_if(standing,
                    [is_new = slice.columns.back().values<uint8_t>()](Row row) { return is_new[row] == 0; });
      slice.columns.pop_back();
    }
    stored += std::ssize(standing);
    if (writer) writer->append(take(slice, standing));
  });
  // A segment that no version names is swept away.
  if (const Segment segment = writer ? writer->finish() : Segment(); segment.rows > 0) {
    written_.push_back(segment);
  }
  stored_records_ += cluster_.sum(stored);
}

void NewRecords::write_arrivals(Transaction& transaction) {
  cluster_.meter().phase("write");
  for (Arrivals& arrivals : std::exchange(arrivals_, {})) write_side(transaction, arrivals);
}

bool NewRecords::write(Transaction& transaction, Version& next) {
  write_arrivals(transaction);
  next.contents.segments.insert(next.contents.segments.end(), written_.begin(), written_.end());
  if (erases()) eraser_.remove(transaction, next);
  return stored_records_ > 0 || erases();
}

}  // namespace zipper
