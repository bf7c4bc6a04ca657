#include "wide/view/dimension.hpp"

#include <chrono>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cluster/gather_rows.hpp"
#include "column/compare.hpp"
#include "column/format.hpp"
#include "column/sort.hpp"
#include "store/directory.hpp"
#include "store/manifest.hpp"
#include "wide/join/as_of_join.hpp"
#include "wide/row_check.hpp"

namespace zipper {
namespace {

constexpr std::string_view kUsers = "users";
constexpr std::string_view kProvinces = "provinces";

/// Whole years. Someone born on 29 February is a year older on 1 March of a common year.
int32_t age_on(Day day, Day birthday) {
  using namespace std::chrono;
  const year_month_day now{sys_days(days(day))}, born{sys_days(days(birthday))};
  const bool had_birthday = now.month() / now.day() >= born.month() / born.day();
  return static_cast<int32_t>((now.year() - born.year()).count()) - (had_birthday ? 0 : 1);
}

size_t require_attribute(const Schema& offered, const std::string& name, const std::string& source) {
  const std::optional<size_t> column = find_field(offered, name);
  if (!column) {
    fail(Exit::refused, "{} lacks the column {}, which --dim needs{}", printable(source), name,
         suggest(name, names_of(offered)));
  }
  return *column;
}

}  // namespace

std::vector<Dimension> Dimension::open(Cluster& cluster, const WideTable& table, const Pairs& sources) {
  const Names known{std::string(kUsers), std::string(kProvinces)};
  for (const auto& [name, source] : sources) {
    if (!has_name(known, name))
      fail(Exit::usage, "--dim takes users or provinces, not {}{}", quote(name), suggest(name, known));
  }
  std::vector<Dimension> dimensions;
  for (const std::string& name : known) {
    for (const auto& [given, source] : sources) {
      if (!same_name(given, name)) continue;
      if (!dimensions.empty() && dimensions.back().name() == name)
        fail(Exit::usage, "--dim names {} twice", name);
      dimensions.push_back(Dimension(cluster, table, name, source));
    }
  }
  return dimensions;
}

Dimension::Dimension(Cluster& cluster, const WideTable& table, std::string name, const std::string& source)
    : cluster_(cluster), table_(table), name_(std::move(name)) {
  const std::string prefix = name_ == kUsers ? "user_" : "province_";
  attributes_ = name_ == kUsers ? Names{"gender", "birthday"} : Names{"name", "iso_code", "area_code"};
  const std::optional<size_t> id = find_field(table.schema, prefix + "id");
  if (!id)
    fail(Exit::usage, "--dim {} needs the column {}id, which the state's job does not list", name_, prefix);
  id_column_ = *id;

  const bool is_table = cluster.any(cluster.is_root() && newest_version(source) > 0);
  schema_ = is_table ? open_history(source) : open_file(source);
  for (size_t column = 0; column < schema_.size(); ++column)
    schema_[column].name = prefix + attributes_[column];
  if (name_ == kUsers) schema_.back() = {"user_age", Kind::int32};
  for (const Field& field : schema_) {
    if (find_field(table.schema, field.name)) {
      fail(Exit::usage, "--dim {} adds the column {}, which the state has too", name_, field.name);
    }
  }
}

Schema Dimension::open_history(const std::string& source) {
  history_ = load_version(cluster_, source);
  require_history(*history_);
  if (history_->contents.key.size() != 1) {
    fail(Exit::refused, "{} has a key of several columns, and --dim joins on one", printable(source));
  }
  const Schema offered = history_->contents.schema();
  Schema schema;
  for (const std::string& name : attributes_)
    schema.push_back(offered[require_attribute(offered, name, source)]);
  return schema;
}

Schema Dimension::open_file(const std::string& source) {
  const std::unique_ptr<Input> input =
      Input::open(cluster_, {.paths = {source}},
                  {.key = {"id"}, .timezone = table_.job.timezone, .named_columns = attributes_});
  const Schema offered = offered_columns(*input);
  std::vector<Wanted> wanted{{require_attribute(offered, "id", source), std::nullopt}};
  Schema schema;
  for (const std::string& name : attributes_) {
    const size_t column = require_attribute(offered, name, source);
    // Asking for the type puts a time that the file holds in UTC on the wall clock.
    wanted.push_back({column, offered[column].type});
    schema.push_back(offered[column]);
  }
  input->start(wanted);

  const Type id_type = table_.schema[id_column_].type;
  const int64_t limit_bytes = std::min<int64_t>(cluster_.budget_bytes() / 8, 1 << 30);
  std::vector<Chunk> own;
  int64_t bytes = 0;
  for (std::optional<InputRows> rows; bytes <= limit_bytes && (rows = input->next());) {
    Column& ids = rows->values.columns[0];
    ids = convert(ids, id_type, {}, [](Row, const std::string&) {});
    own.push_back(take(rows->values, rows_where(ids.size(), [&](Row row) { return !ids.is_null(row); })));
    bytes += static_cast<int64_t>(own.back().byte_size());
  }
  if (cluster_.sum(bytes) > limit_bytes) {
    fail(Exit::refused,
         "every rank holds a dimension's file, and {} needs over {}; make it a table with 'zipper init'",
         printable(source), size_text(limit_bytes));
  }
  std::vector<Type> types = types_of(schema);
  types.insert(types.begin(), id_type);
  keep_one_row_each(with_hashes(all_gather_rows(cluster_, types, std::move(own)), columns_between(0, 1)),
                    source);
  return schema;
}

void Dimension::keep_one_row_each(const Chunk& rows, const std::string& source) {
  const Groups groups = group_by_key(rows, columns_between(1, 2));
  const std::vector<size_t> all = columns_between(1, rows.columns.size());
  Rows firsts;
  for (size_t group = 0; group < groups.size(); ++group) {
    const Row first = firsts.emplace_back(groups[group][0]);
    if (std::ranges::all_of(groups[group],
                            [&](Row row) { return compare(rows, first, rows, row, all) == 0; }))
      continue;
    fail(Exit::refused,
         "{} has differing rows for the id {}; keep one, or make it a history table with 'zipper import'",
         printable(source), quote(to_text(rows[1], first)));
  }
  file_rows_ = take(rows, firsts);
}

uint64_t Dimension::fingerprint() const {
  if (history_) return hash_bytes(encode_manifest(*history_));
  uint64_t sum = 0;
  for (size_t row = 0; row < file_rows_.size(); ++row) {
    uint64_t digest = 0;
    for (const Column& column : file_rows_.columns) {
      digest = mix(digest + (column.is_null(row) ? 1 : hash_bytes(column.raw(row, 1))));
    }
    sum += digest;
  }
  return sum;
}

Chunk Dimension::look_up(const Chunk& rows, int64_t& missing) const {
  const Column& ids = rows[id_column_];
  const Column hashes = hash_keys({{ids}});
  const std::span<const Hash> known = hashes_of(file_rows_);
  Rows found(rows.size(), kNoRow);
  for (Row row = 0; row < rows.size(); ++row) {
    if (ids.is_null(row) || ids.raw(row, 1).empty()) continue;
    const Hash hash = hashes.values<Hash>()[row];
    for (Row at = std::ranges::lower_bound(known, hash) - known.begin();
         at < known.size() && known[at] == hash; ++at) {
      if (file_rows_[1].raw(at, 1) == ids.raw(row, 1)) found[row] = at;
    }
    missing += found[row] == kNoRow ? 1 : 0;
  }
  Chunk joined = rows;
  append_columns(joined,
                 take_or_null(file_rows_.select(columns_between(2, file_rows_.columns.size())), found));
  return joined;
}

/// Turns the last column from birthdays into ages.
Chunk Dimension::with_age(Chunk rows) const {
  const Column given = rows.columns.back();
  // A date is exactly a timestamp, and a birthday may have been stored with a time of day.
  const Column born =
      convert(given, given.type() == Kind::date ? Kind::date : Kind::timestamp, {.zero_dates_are_null = true},
              [&](Row row, const std::string&) {
                fail(Exit::refused, "--dim users: the birthday {} of the user {} is not a date; correct it",
                     quote(to_text(given, row)), quote(to_text(rows[id_column_], row)));
              });
  const Column& days = rows[table_.day_column];
  Buffer ages = allocate(rows.size() * sizeof(int32_t));
  std::vector<uint8_t> valid(rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    const Day birthday =
        born.type() == Kind::date ? born.values<Day>()[row] : day_of_micros(born.values<int64_t>()[row]);
    const Day day = days.values<Day>()[row];
    valid[row] = !born.is_null(row) && !days.is_null(row) && birthday <= day ? 1 : 0;
    mutable_data<int32_t>(ages)[row] = valid[row] != 0 ? age_on(day, birthday) : 0;
  }
  rows.columns.back() = {Kind::int32, valid.size(), pack_validity(valid), std::move(ages)};
  return rows;
}

int64_t Dimension::join(const Source& source, const Sink& sink) const {
  const Sink next = sink.after([&](const Chunk& rows) { return name_ == kUsers ? with_age(rows) : rows; });
  if (!history_) {
    int64_t missing = 0;
    source(next.after([&](const Chunk& rows) { return look_up(rows, missing); }));
    return cluster_.sum(missing);
  }
  AsOfJoin join(cluster_, *history_, attributes_, false);
  // An order that waits for its details has only its own id.
  const std::vector<size_t> identity = table_.has_details() ? columns_between(0, 2) : table_.key;
  source({[&](const Chunk& rows) {
    if (rows.empty()) return;
    const std::span<const Day> days = rows[table_.day_column].values<Day>();
    join.add(rows, {{rows[id_column_]}}, {days.begin(), days.end()}, hash_keys(rows.select(identity)));
  }});
  const AsOfJoin::Counts counts = join.finish(next);
  return counts.unmatched - counts.keyless;
}

}  // namespace zipper
