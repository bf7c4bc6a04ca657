#include "wide/row_check.hpp"

#include "base/fail.hpp"
#include "column/format.hpp"
#include "column/gather.hpp"

namespace zipper {

void RowCheck::refuse(Row row, size_t column, const std::string& problem) {
  if (refused_[row] != 0) return;
  refused_[row] = 1;
  const Column& values = rows_.values[column];
  const std::string text = to_text(values, row);
  input_.refuse(rows_.origin.values<Origin>()[row], wanted_[column].column,
                values.is_null(row) ? std::nullopt : std::optional<std::string_view>(text), problem);
}

Rows RowCheck::good_rows() const {
  return rows_where(refused_.size(), [&](Row row) { return refused_[row] == 0; });
}

void RowCheck::fail_without_zone(Row row) const {
  const Origin origin = rows_.origin.values<Origin>()[row];
  throw InputError(origin,
                   input_.locate(origin) +
                       ": the day of an epoch or zoned time depends on the zone; give --timezone, such "
                       "as Asia/Shanghai or UTC");
}

std::vector<Instant> RowCheck::instants(size_t column) {
  const Clock clock(
      input_.rules(), [&](Row row) { fail_without_zone(row); },
      [&](Row row, const std::string& problem) { refuse(row, column, problem); });
  const bool in_utc = input_.columns()[wanted_[column].column].zoned && !wanted_[column].type;
  return clock.instants_of(rows_.values[column], in_utc);
}

std::vector<Instant> RowCheck::event_instants() {
  const auto refuse_time = [&](Row row, const std::string& problem) {
    const Origin origin = rows_.origin.values<Origin>()[row];
    throw InputError(origin, std::format("{}: the change's time {}", input_.locate(origin), problem));
  };
  return Clock(
             input_.rules(), [&](Row row) { fail_without_zone(row); }, refuse_time)
      .instants_of(rows_.event_time, true);
}

}  // namespace zipper
