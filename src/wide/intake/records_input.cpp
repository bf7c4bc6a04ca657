#include "wide/intake/records_input.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "wide/flow.hpp"

namespace zipper {
namespace {

constexpr int64_t kMicrosPerHour = 3600 * kMicrosPerSecond;
constexpr std::string_view kOrderIdName = "order_id";

bool is_blank(const Column& column, Row row) { return column.is_null(row) || column.raw(row, 1).empty(); }

int32_t hour_of(Instant instant, const std::optional<Zone>& zone) {
  if (tick_of(instant) == kLastTick) return 23;  // A bare date.
  const int64_t midnight = day_of(instant) * kMicrosPerDay;
  const int64_t passed = tick_of(instant) - 1;
  const int64_t on_clock = zone ? zone->to_local(zone->to_utc(midnight) + passed) - midnight : passed;
  return static_cast<int32_t>(on_clock / kMicrosPerHour);
}

Names names_to_read(const WideJob& job, const Side& side) {
  if (side.latest_wins) return names_of(side.fields);
  Names paths = job.paths;
  paths.insert(paths.end(), {job.page, job.previous_page});
  return paths;
}

}  // namespace

RecordsInput::RecordsInput(Cluster& cluster, const WideJob& job, const Side& side, const Feed& feed)
    : cluster_(cluster), job_(job), side_(side) {
  const Names names = names_to_read(job, side);
  InputContext context{
      .timezone = job.timezone, .append_rejects = feed.append_rejects, .ranges = feed.ranges};
  for (const std::string& name : names) {
    if (!has_name(context.json_paths, name)) context.json_paths.push_back(name);
  }
  const bool reads_orders = side.latest_wins && !side.is_detail() && !has_name(names, kOrderIdName);
  if (reads_orders) context.json_paths.emplace_back(kOrderIdName);
  if (side.latest_wins) {
    context.table_columns = names;
    context.key = {names[field(side.id)]};
  }
  input_ = Input::open(cluster, feed.options, std::move(context));
  if (!side.latest_wins && input_->is_change_log()) {
    fail(Exit::refused, "{} is a database's change log, and 'zipper dau' reads app logs",
         printable(input_->name()));
  }
  const Schema offered = offered_columns(*input_);
  for (size_t index = 0; index < names.size() && !offered.empty(); ++index) {
    const std::optional<size_t> column = find_field(offered, names[index]);
    if (!column) {
      fail(Exit::refused,
           "{} lacks the column {}, which the job lists for each {}; --rename maps another name to it{}",
           printable(input_->name()), quote(names[index]), side.noun,
           suggest(names[index], names_of(offered)));
    }
    wanted_.push_back({*column, index < side.fields.size() ? side.fields[index].type : Kind::string});
  }
  if (const auto column = find_field(offered, kOrderIdName); reads_orders && column) {
    if (input_->columns()[*column].unreadable.empty()) wanted_.push_back({*column, Kind::string});
  }
  input_->start(wanted_);
}

std::optional<Chunk> RecordsInput::next() {
  const std::optional<InputRows> rows = input_->next();
  if (!rows) return std::nullopt;
  return with_hashes(
      side_.latest_wins ? changes_in(*rows) : visits_in(*rows),
      side_.latest_wins ? std::vector{side_.id - 1} : std::vector{kRecordDay - 1, side_.id - 1});
}

Chunk RecordsInput::visits_in(const InputRows& rows) {
  const size_t listed = side_.fields.size();
  const Column& pages = rows.values[listed];
  const Column& previous_pages = rows.values[listed + 1];
  Rows entries =
      rows_where(pages.size(), [&](Row row) { return !pages.is_null(row) && is_blank(previous_pages, row); });
  not_entry_pages_ += std::ssize(pages) - std::ssize(entries);
  if (job_.counts_users) {
    anonymous_ +=
        std::erase_if(entries, [&](Row row) { return is_blank(rows.values[field(side_.link)], row); });
  }

  const InputRows visits{take(rows.values.select(columns_between(0, listed)), entries),
                         take(rows.origin, entries)};
  filled_.resize(listed);
  for (size_t index = 0; index < listed; ++index)
    filled_[index] += std::ssize(entries) - static_cast<int64_t>(visits.values[index].count_nulls());
  RowCheck check(*input_, wanted_, visits);
  const size_t time = field(*side_.column("ts"));
  const std::vector<Instant> instants = check.instants(time);
  std::vector<Day> days(instants.size());
  std::vector<int32_t> hours(instants.size());
  for (Row row = 0; row < instants.size(); ++row) {
    if (is_blank(visits.values[field(side_.id)], row)) {
      check.refuse(row, field(side_.id),
                   "names no device; correct the record, or set it aside with --rejects");
    } else if (instants[row] == kNoInstant) {
      check.refuse(row, time, "is not a time; correct the record, or set it aside with --rejects");
    } else {
      days[row] = day_of(instants[row]);
      hours[row] = hour_of(instants[row], input_->rules().zone);
    }
  }
  Chunk records{
      {Column::of(Kind::date, days), Column::of(Kind::int64, instants), Column::of(Kind::int32, hours)}};
  append_columns(records, visits.values);
  return take(records, check.good_rows());
}

std::vector<Instant> RecordsInput::instants_of_changes(RowCheck& check) const {
  if (input_->is_change_log()) return check.event_instants();
  std::vector<Instant> instants = check.instants(field(*side_.column("create_time")));
  if (const std::optional<size_t> column = side_.column("operate_time")) {
    std::ranges::transform(
        check.instants(field(*column)), instants, instants.begin(),
        [](Instant operated, Instant created) { return operated != kNoInstant ? operated : created; });
  }
  return instants;
}

/// JSON may leave out any member, so a detail has all that an order must: an id and a time.
bool RecordsInput::is_detail_among_orders(const Chunk& values, Row row) const {
  const size_t listed = side_.fields.size();
  if (values.columns.size() == listed || values[listed].is_null(row)) return false;
  for (size_t index = 0; index < listed; ++index) {
    if (!values[index].is_null(row) && !find_field(job_.detail_columns, side_.fields[index].name))
      return false;
  }
  return true;
}

Chunk RecordsInput::changes_in(const InputRows& rows) {
  const size_t count = rows.origin.size();
  const bool is_log = input_->is_change_log();
  const Column operations = is_log ? rows.operation : Column::filled(Kind::int32, count, Operation::insert);
  RowCheck check(*input_, wanted_, rows);
  const std::vector<Instant> instants = instants_of_changes(check);

  const size_t time = field(*side_.column("create_time"));
  const Column& created = rows.values[time];
  std::vector<Day> days(count);
  for (Row row = 0; row < count; ++row) {
    // A log may say no more of a deleted row than its id.
    const bool stays = operations.values<Operation>()[row] != Operation::remove;
    if (is_blank(rows.values[field(side_.id)], row)) {
      check.refuse(row, field(side_.id), "is not an id; correct the row, or set it aside with --rejects");
    } else if (stays && side_.is_detail() && is_blank(rows.values[field(side_.link)], row)) {
      check.refuse(row, field(side_.link), "names no order; correct the row, or set it aside with --rejects");
    } else if (is_detail_among_orders(rows.values, row)) {
      check.refuse(row, side_.fields.size(),
                   "is in a record with none of an order's columns; give details with --details");
    } else if (stays && !side_.is_detail() && created.is_null(row)) {
      check.refuse(row, time, "gives the order no day; correct the row, or set it aside with --rejects");
    }
    days[row] = created.is_null(row) ? kNoDay : day_of_micros(created.values<int64_t>()[row]);
  }
  Chunk records{{Column::of(Kind::date, days), Column::of(Kind::int64, instants),
                 is_log ? rows.position : Column::nulls(Kind::int64, count), operations}};
  append_columns(records, rows.values.select(columns_between(0, side_.fields.size())));
  return take(records, check.good_rows());
}

void RecordsInput::note_empty_fields() {
  if (side_.latest_wins) return;
  filled_.resize(side_.fields.size());
  const std::vector<int64_t> filled = cluster_.sum(filled_);
  Names empty;
  for (size_t index = 0; index < filled.size(); ++index) {
    if (filled[index] == 0) empty.push_back(job_.paths[index]);
  }
  if (empty.empty() || empty.size() == filled.size()) return;
  cluster_.note(std::format("no visit has {}; if the job misspells that, correct it and start a new state",
                            printable(join(empty))));
}

std::map<std::string, int64_t> RecordsInput::finish() {
  std::map<std::string, int64_t> counts = input_->finish();
  if (!side_.latest_wins) counts["not_entry_pages"] = cluster_.sum(not_entry_pages_);
  if (job_.counts_users) counts["anonymous"] = cluster_.sum(anonymous_);
  return counts;
}

}  // namespace zipper
