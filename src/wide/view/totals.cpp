#include "wide/view/totals.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/builder.hpp"
#include "column/sort.hpp"

namespace zipper {
namespace {

constexpr Int128 kTenToThe19 = Int128{10'000'000'000} * 1'000'000'000;
constexpr Int128 kDecimalLimit = kTenToThe19 * kTenToThe19;

template <class T>
Column sums_of(const Column& values, const Groups& groups, const Field& field) {
  ColumnBuilder sums(field.type, groups.size());
  for (size_t group = 0; group < groups.size(); ++group) {
    Int128 sum = 0;
    bool has_value = false;
    for (const Row row : groups[group]) {
      has_value |= !values.is_null(row);
      if (__builtin_add_overflow(sum, values.values<T>()[row], &sum) || sum >= kDecimalLimit ||
          sum <= -kDecimalLimit) {
        fail(Exit::refused, "{} has more than {} digits", quote(field.name), kMaxDecimalPrecision);
      }
    }
    has_value ? sums.append(sum) : sums.append_null();
  }
  return sums.finish();
}

}  // namespace

Totals::Totals(const Schema& rows, const Names& by, const std::string& sum) {
  const auto add = [&](const Field& field) {
    if (find_field(schema_, field.name))
      fail(Exit::usage, "--count-by would give two columns named {}", quote(field.name));
    schema_.push_back(field);
  };
  for (const std::string& name : by) add(rows[by_.emplace_back(require_field(rows, name, "--count-by"))]);
  add({"count", Kind::int64});
  if (sum.empty()) return;
  const Field& field = rows[sum_.emplace(require_field(rows, sum, "--sum"))];
  if (!field.type.is_integer() && field.type.kind != Kind::decimal) {
    fail(Exit::usage, "--sum adds integers and decimals, and the job gives {} the type {}", quote(field.name),
         type_name(field.type));
  }
  add({"sum_" + field.name, Type::decimal(kMaxDecimalPrecision, field.type.scale)});
}

/// Hashes, then the columns of `schema`, but for the sum's type.
Chunk Totals::as_totals(const Chunk& rows) const {
  Chunk totals = with_hashes(rows.select(by_), columns_between(0, by_.size()));
  totals.columns.push_back(Column::filled<int64_t>(Kind::int64, rows.size(), 1));
  if (sum_) totals.columns.push_back(rows[*sum_]);
  return totals;
}

Chunk Totals::combined(const Chunk& totals) const {
  // With the hashes as a part of the key, values are compared, and so NULL stays apart from zero.
  const std::vector<size_t> key = columns_between(0, by_.size() + 1);
  const Groups groups = group_by_key(totals, key);
  Rows firsts(groups.size());
  std::vector<int64_t> counts(groups.size());
  for (size_t group = 0; group < groups.size(); ++group) {
    firsts[group] = groups[group][0];
    for (const Row row : groups[group]) counts[group] += totals[key.size()].values<int64_t>()[row];
  }
  Chunk result = take(totals.select(key), firsts);
  result.columns.push_back(Column::of(Kind::int64, counts));
  if (!sum_) return result;
  const Column& values = totals.columns.back();
  result.columns.push_back(
      visit_width(values.type(), [&]<class T>(T) { return sums_of<T>(values, groups, schema_.back()); }));
  return result;
}

void Totals::add_up(Cluster& cluster, const Source& source, int64_t bytes, const Sink& sink) const {
  const Stripes stripes = sink.stripes(cluster, bytes);
  std::vector<SortedRun> runs = regroup(cluster, stripes, [&](const Sink& shuffle) {
    source(shuffle.after([&](const Chunk& rows) { return combined(as_totals(rows)); }));
  });
  for_each_slice(
      cluster, stripes, std::move(runs),
      [&](const Chunk& slice) {
        sink.append(combined(slice).select(columns_between(1, schema_.size() + 1)));
      },
      sink.end_round);
}

}  // namespace zipper
