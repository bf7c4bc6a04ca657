#include "commands/ingest/observer.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/format.hpp"
#include "column/gather.hpp"
#include "column/hash.hpp"
#include "commands/arguments.hpp"
#include "history/chain.hpp"

namespace zipper {
namespace {

[[noreturn]] void fail_without_zone(const Input& input, Origin origin, const std::string& what) {
  throw InputError(origin,
                   std::format("{}: {} is a moment in UTC, and its day depends on the zone; give --timezone, "
                               "such as --timezone Asia/Shanghai",
                               input.locate(origin), what));
}

}  // namespace

void Observer::refuse(Row row, size_t wanted, const std::string& problem) {
  if (std::exchange(dropped_[row], 1) != 0) return;
  const Column& column = rows_->values[wanted];
  const std::string text = to_text(column, row);
  input_.refuse(rows_->origin.values<Origin>()[row], binding_.wanted[wanted].column,
                column.is_null(row) ? std::nullopt : std::optional<std::string_view>(text), problem);
}

Clock Observer::clock_for(size_t wanted) {
  const auto needs_zone = [this, wanted](Row row) {
    const std::string& name = input_.columns()[binding_.wanted[wanted].column].name;
    fail_without_zone(
        input_, rows_->origin.values<Origin>()[row],
        std::format("{} in the column {}", quote(to_text(rows_->values[wanted], row)), quote(name)));
  };
  return {input_.rules(), needs_zone,
          [this, wanted](Row row, const std::string& problem) { refuse(row, wanted, problem); }};
}

std::vector<Instant> Observer::instants_in(size_t wanted) {
  return clock_for(wanted).instants_of(rows_->values[wanted],
                                       input_.columns()[binding_.wanted[wanted].column].zoned);
}

void Observer::keep_changed_on() {
  std::vector<uint8_t> on_the_day(dropped_.size());
  for (const size_t wanted : binding_.changed_on) {
    const std::vector<Instant> times = instants_in(wanted);
    for (size_t row = 0; row < times.size(); ++row) {
      if (times[row] != kNoInstant && day_of(times[row]) == plan_.batch.date) on_the_day[row] = 1;
    }
  }
  for (size_t row = 0; row < dropped_.size(); ++row) {
    if (on_the_day[row] == 0 && std::exchange(dropped_[row], 1) == 0) ++tally_.other_days;
  }
}

Column Observer::value_column(size_t index) {
  const Type type = contents_.columns[index].type;
  const std::optional<size_t> wanted = binding_.sources[index];
  if (!wanted) return Column::nulls(type, dropped_.size());
  return convert(rows_->values[*wanted], type, input_.rules(),
                 [&](Row row, const std::string& problem) { refuse(row, *wanted, problem); });
}

void Observer::refuse_null_keys(const Chunk& chunk, const Shape& shape) {
  for (const size_t index : shape.roles.key) {
    if (chunk[index].count_nulls() == 0) continue;
    for (const Row row : rows_where(dropped_.size(), [&](Row at) { return chunk[index].is_null(at); })) {
      refuse(row, *binding_.sources[index - kFirstValueColumn],
             "is not allowed in a key; give the row a key, or remove it");
    }
  }
}

std::vector<int32_t> Observer::marks() const {
  const int32_t deleted = mark_of(plan_.batch.tag, true);
  std::vector<int32_t> marks(dropped_.size(), mark_of(plan_.batch.tag, false));
  if (input_.is_change_log()) {
    const std::span<const Operation> operations = rows_->operation.values<Operation>();
    for (size_t row = 0; row < marks.size(); ++row) {
      if (operations[row] == Operation::remove) marks[row] = deleted;
    }
  }
  if (binding_.delete_when) {
    const auto [name, text] = parse_condition(contents_.settings.delete_when, "--delete-when");
    const Column& flags = rows_->values[*binding_.delete_when];
    const Column value = parse_value(text, flags.type(), name);
    for (size_t row = 0; row < marks.size(); ++row) {
      if (!flags.is_null(row) && flags.raw(row, 1) == value.raw(0, 1)) marks[row] = deleted;
    }
  }
  return marks;
}

std::vector<Instant> Observer::instants(const std::vector<int32_t>& marks) {
  const Day date = plan_.batch.date;
  if (input_.is_change_log() && plan_.batch.kind != BatchKind::snapshot) {
    const auto origin = [&](Row row) { return rows_->origin.values<Origin>()[row]; };
    const Clock clock(
        input_.rules(), [&](Row row) { fail_without_zone(input_, origin(row), "a change's time"); },
        [&](Row row, const std::string& problem) {
          throw InputError(origin(row),
                           std::format("{}: the change's time {}", input_.locate(origin(row)), problem));
        });
    std::vector<Instant> events = clock.instants_of(rows_->event_time, true);
    std::ranges::replace(events, kNoInstant, instant_at(date, 1));
    return events;
  }
  std::vector<Instant> instants(marks.size(), end_of(date));
  for (auto wanted = binding_.effective.rbegin(); wanted != binding_.effective.rend(); ++wanted) {
    const std::vector<Instant> times = instants_in(*wanted);
    for (size_t row = 0; row < times.size(); ++row) {
      if (times[row] != kNoInstant && !deleted_in(marks[row])) instants[row] = times[row];
    }
  }
  return instants;
}

/// `kNoInstant` for an open row.
std::vector<Instant> Observer::flat_ends() {
  const Column& column = rows_->values[*binding_.end];
  const auto note = [&](Row row, std::string_view spelling) {
    if (!tally_.open_end) tally_.open_end = {rows_->origin.values<Origin>()[row], std::string(spelling)};
  };
  for (Row row = 0; row < column.size() && column.may_have_nulls() && !tally_.open_end; ++row) {
    if (column.is_null(row)) note(row, "null");
  }
  const std::string& given = contents_.settings.open_end;
  std::vector<Instant> ends;
  if (column.type().kind == Kind::date || column.type().kind == Kind::timestamp) {
    ends = instants_in(*binding_.end);
  } else {
    const Column texts = to_text(column);
    const Clock clock = clock_for(*binding_.end);
    ends.assign(texts.size(), kNoInstant);
    for (Row row = 0; row < texts.size(); ++row) {
      const std::string_view text = trim(texts.text(row));
      if (text == "9999-99-99" || text == "99991231" || text == "99999999") {
        note(row, text);
      } else if (text.empty() || text == "null" || text == "NULL") {
        note(row, "null");
      } else if (text != given) {
        ends[row] = clock.of_text(text, row);
      }
    }
  }
  const std::optional<WrittenTime> given_time = parse_time(given);
  const Day given_day = given_time ? day_of_micros(given_time->micros) : kOpenDay;
  std::ranges::replace_if(
      ends, [&](Instant end) { return day_of(end) == kOpenDay || day_of(end) == given_day; }, kNoInstant);
  return ends;
}

std::vector<Instant> Observer::flat_instants() {
  std::vector<Instant> starts = instants_in(*binding_.start);
  const std::vector<Instant> ends = flat_ends();
  const Day overhang = plan_.flat->half_open ? 1 : 0;
  for (Row row = 0; row < starts.size(); ++row) {
    if (starts[row] == kNoInstant) [[unlikely]] {
      refuse(row, *binding_.start, "is not allowed as a start; give the row its first day");
      continue;
    }
    const Day start = day_of(starts[row]);
    const Day end = ends[row] == kNoInstant ? kOpenDay : day_of(ends[row]) - overhang;
    // A state that was over before its first day was does not stand for any day.
    if (end < start && ends[row] > starts[row] && std::exchange(dropped_[row], 1) == 0) ++tally_.within_a_day;
    starts[row] = flat_instant(start, end);
  }
  return starts;
}

Chunk Observer::observe(const InputRows& rows, const Shape& shape) {
  rows_ = &rows;
  const size_t count = rows.origin.size();
  dropped_.assign(count, 0);
  tally_.rows += static_cast<int64_t>(count);
  if (!binding_.changed_on.empty()) keep_changed_on();

  Chunk chunk{std::vector<Column>(kFirstValueColumn)};
  for (size_t index = 0; index < contents_.columns.size(); ++index)
    chunk.columns.push_back(value_column(index));
  refuse_null_keys(chunk, shape);
  if (chunk.columns.size() < shape.columns()) {
    chunk.columns.push_back(input_.is_change_log() ? rows.position : Column::nulls(Kind::int64, count));
  }
  chunk.columns.push_back(rows.origin);
  const std::vector<int32_t> row_marks = marks();
  chunk.columns[kMarkColumn] = Column::of(Kind::int32, row_marks);
  chunk.columns[kInstantColumn] =
      Column::of(Kind::int64, plan_.flat != nullptr ? flat_instants() : instants(row_marks));
  chunk.columns[kHashColumn] = hash_keys(chunk.select(shape.roles.key));

  if (std::ranges::count(dropped_, 1) > 0)
    chunk = take(chunk, rows_where(count, [&](Row row) { return dropped_[row] == 0; }));
  if (erased_ == nullptr || erased_->size() == 0) return chunk;
  const Rows surviving = erased_->surviving(chunk.select(shape.roles.key));
  tally_.erased += static_cast<int64_t>(chunk.size() - surviving.size());
  return take(chunk, surviving);
}

}  // namespace zipper
