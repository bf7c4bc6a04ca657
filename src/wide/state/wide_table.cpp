#include "wide/state/wide_table.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/compare.hpp"
#include "column/sort.hpp"
#include "wide/flow.hpp"

namespace zipper {
namespace {

/// Each side's columns have ids of their own, by which its segments are known.
constexpr ColumnId kIdsPerSide = 1 << 20;

size_t require_column(const Side& side, std::string_view name, std::initializer_list<Type> allowed) {
  const std::optional<size_t> column = side.column(name);
  if (!column) fail(Exit::usage, "the job must list the column {} for each {}", name, side.noun);
  if (std::ranges::count(allowed, side.fields[*column - side.first_field].type) == 0) {
    Names names;
    for (const Type type : allowed) names.push_back(type_name(type));
    fail(Exit::usage, "the {}'s column {} must have the type {}", side.noun, name, join(names, " or "));
  }
  return *column;
}

size_t require_id(const Side& side, std::string_view name) {
  return require_column(side, name, {Kind::int64, Kind::int32, Kind::string});
}

Side make_side(std::string noun, int index, const Schema& fields, std::vector<Type> types) {
  Side side{.noun = std::move(noun), .fields = fields, .first_field = types.size() + 1};
  for (const Field& field : fields) types.push_back(field.type);
  for (const Type type : types) {
    side.layout.columns.push_back(
        {index * kIdsPerSide + static_cast<ColumnId>(side.layout.columns.size()), type});
  }
  return side;
}

void set_key(Side& side, std::vector<size_t> key) {
  for (const size_t column : key) side.layout.key.push_back(side.layout.columns[column - 1].id);
  side.id = key.back();
  side.key = std::move(key);
}

Side visits_of(const WideJob& job) {
  Side side = make_side("visit", 0, job.columns, {Kind::date, Kind::int64, Kind::int32});
  require_column(side, "ts", {Kind::int64, Kind::timestamp, Kind::string});
  side.link = require_id(side, "user_id");
  set_key(side, {kRecordDay, job.counts_users ? side.link : require_id(side, "mid")});
  side.erasable = {{"user_id", side.link}};
  if (!job.counts_users) side.erasable.push_back({"mid", side.id});
  return side;
}

Side changing_side(const std::string& noun, int index, const Schema& fields, const std::string& link) {
  Side side = make_side(noun, index, fields, {Kind::date, Kind::int64, Kind::int64, Kind::int32});
  require_column(side, "create_time", {Kind::timestamp});
  side.link = require_id(side, link);
  set_key(side, {require_id(side, "id")});
  side.latest_wins = true;
  side.erasable = {{link, side.link}, {noun + "_id", side.id}};
  return side;
}

}  // namespace

std::optional<size_t> Side::column(std::string_view name) const {
  const std::optional<size_t> field = find_field(fields, name);
  return field ? std::optional(first_field + *field) : std::nullopt;
}

WideTable::WideTable(WideJob of) : job(std::move(of)) {
  if (job.kind == kDauKind) {
    sides = {visits_of(job)};
    schema = {{"dt", Kind::date}, {"hr", Kind::int32}};
    key = {0, schema.size() + sides[0].id - sides[0].first_field};
  } else {
    sides = {changing_side("order", 0, job.columns, "user_id"),
             changing_side("detail", 1, job.detail_columns, "order_id")};
    const Type order_id = sides[0].layout.types()[sides[0].id];
    const std::vector<Type> detail = sides[1].layout.types();
    require_column(sides[1], "order_id", {order_id});
    schema = {{"detail_id", detail[sides[1].id]},
              {"order_id", order_id},
              {"create_date", Kind::date},
              {"create_hour", Kind::int32}};
    key = {0};
    day_column = 2;
  }
  for (const Side& side : sides) {
    std::vector<size_t>& columns = shown.emplace_back();
    for (const size_t column : columns_between(side.first_field, side.first_field + side.fields.size())) {
      if (side.latest_wins && (column == side.id || (side.is_detail() && column == side.link))) continue;
      Field field = side.fields[column - side.first_field];
      if (side.is_detail() && find_field(schema, field.name)) field.name = "detail_" + field.name;
      if (find_field(schema, field.name)) {
        fail(Exit::usage, "the wide rows would have two columns named {}; list one under another name",
             quote(field.name));
      }
      schema.push_back(field);
      columns.push_back(column);
    }
  }
}

Rows standing_records(const Chunk& records, const Side& side, bool for_each_link) {
  if (records.empty()) return {};
  Groups groups = group_by_key(records, side.key);
  if (groups.size() == records.size()) return std::move(groups.order);

  const std::span<const int64_t> instants = records[kRecordInstant].values<int64_t>();
  const std::vector<size_t> content =
      columns_between(kRecordInstant + 1, side.first_field + side.fields.size());
  const auto beats = [&](Row a, Row b) {
    const auto order =
        instants[a] != instants[b] ? instants[a] <=> instants[b] : compare(records, a, records, b, content);
    return side.latest_wins ? order > 0 : order < 0;
  };
  const Column& links = records[side.link];
  const auto same_link = [&](Row a, Row b) {
    return links.raw(a, 1) == links.raw(b, 1) && links.is_null(a) == links.is_null(b);
  };

  Rows standing;
  standing.reserve(groups.size());
  for (size_t group = 0; group < groups.size(); ++group) {
    const std::span<Row> rows = groups[group];
    const auto differs = [&](Row row) { return !same_link(rows[0], row); };
    if (!for_each_link || std::ranges::none_of(rows.subspan(1), differs)) {
      standing.push_back(*std::ranges::min_element(rows, beats));
      continue;
    }
    sort_few(rows,
             [&](Row a, Row b) { return same_link(a, b) ? beats(a, b) : compare(links, a, links, b) < 0; });
    std::ranges::unique_copy(rows, std::back_inserter(standing), same_link);
  }
  return standing;
}

}  // namespace zipper
