#include "formats/input/typed_share.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/builder.hpp"
#include "column/convert.hpp"
#include "column/format.hpp"

namespace zipper {
namespace {

Column repeated(const std::optional<std::string>& text, size_t rows) {
  if (!text) return Column::nulls(Kind::string, rows);
  ColumnBuilder out(Kind::string, rows);
  for (size_t row = 0; row < rows; ++row) out.append_text(*text);
  return out.finish();
}

}  // namespace

std::unique_ptr<Source> open_source(InputFormat format, const std::string& path,
                                    const InputSettings& settings) {
  if (format == InputFormat::parquet) return open_parquet(path);
  if (format == InputFormat::orc) return open_orc(path);
  return format == InputFormat::h5 ? open_flat_hdf5(path) : open_batches(*settings.batches);
}

TypedShare::TypedShare(const Catalog& catalog, const InputSettings& settings, const Selection& selection,
                       FileShare share, int64_t chunk_bytes, std::vector<Flaw>& flaws)
    : settings_(settings),
      selection_(selection),
      flaws_(flaws),
      origin_(make_origin(share.file, 0)),
      places_(catalog.place_columns(share.file, selection.columns)) {
  const InputFile& file = catalog.files()[share.file];
  const std::vector<InputColumn>& columns = file.layout->columns;
  source_ = open_source(file.layout->format, file.path, settings);
  if (!std::ranges::equal(source_->columns(), columns, {}, &InputColumn::type, &InputColumn::type)) {
    fail(Exit::refused, "{} was replaced while it was being read", printable(file.path));
  }
  const auto row_at = [&](int64_t byte) {
    return static_cast<int64_t>(Int128{source_->row_count()} * (byte - file.begin) / (file.end - file.begin));
  };
  request_ = {.first_row = row_at(share.begin), .end_row = row_at(share.end), .chunk_bytes = chunk_bytes};
  for (const ColumnPlace& place : places_) {
    if (place.position) request_.columns.push_back(*place.position);
  }
  std::ranges::sort(request_.columns);
  for (size_t column = 0; request_.columns.empty();
       ++column) {  // Some column must tell how many rows there are.
    if (column == columns.size())
      fail(Exit::refused, "{} has no column that can be read", printable(file.path));
    if (columns[column].unreadable.empty()) request_.columns.push_back(column);
  }
  request_.refuse = [this, &columns](int64_t row, size_t column, const std::string& value,
                                     const std::string& problem) {
    flaws_.push_back(bad_value(origin_ + row, columns[column].name, value, problem));
  };
  source_->start(request_);
}

void TypedShare::seek(Origin first, Origin end) {
  request_.first_row = first - origin_;
  request_.end_row = end - origin_;
  source_->start(request_);
}

std::optional<InputRows> TypedShare::next() {
  const std::optional<SourceRows> rows = source_->next();
  if (!rows) return std::nullopt;
  const size_t count = rows->values.size();
  InputRows out;
  for (const Selection::Output& output : selection_.outputs)
    out.values.columns.push_back(make_column(output, *rows));
  Buffer origins = allocate(count * sizeof(Origin));
  std::iota(mutable_data<Origin>(origins), mutable_data<Origin>(origins) + count, origin_ + rows->first_row);
  out.origin = {Kind::int64, count, nullptr, std::move(origins)};
  const auto passed = static_cast<double>(rows->first_row + count) - static_cast<double>(request_.first_row);
  const int64_t expected = request_.end_row - request_.first_row;
  if (expected > 0) progress_ = std::clamp(passed / static_cast<double>(expected), 0.0, 1.0);
  return out;
}

Column TypedShare::make_column(const Selection::Output& output, const SourceRows& rows) {
  const ColumnPlace& place = places_[output.slot];
  Column column = place.position ? rows.values[std::ranges::lower_bound(request_.columns, *place.position) -
                                               request_.columns.begin()]
                                 : repeated(place.path_value, rows.values.size());
  const OnBadValue on_bad = [&](Row row, const std::string& problem) {
    flaws_.push_back(bad_value(origin_ + rows.first_row + row, selection_.fields[output.slot].name,
                               to_text(column, row), problem));
  };
  const bool is_zoned = place.position && source_->columns()[*place.position].zoned;
  if (!is_zoned)
    return adjust_zone(convert(column, output.type, settings_.rules, on_bad), false, output.in_utc, on_bad);
  column = adjust_zone(column, true, output.in_utc, on_bad);
  return convert(column, output.type, settings_.rules, on_bad);
}

Column TypedShare::adjust_zone(const Column& column, bool is_zoned, bool in_utc,
                               const OnBadValue& on_bad) const {
  if (is_zoned == in_utc) return column;
  const std::optional<Zone>& zone = settings_.rules.zone;
  ColumnBuilder out(Kind::timestamp, column.size());
  for (Row row = 0; row < column.size(); ++row) {
    const int64_t micros = column.values<int64_t>()[row];
    if (column.is_null(row) || !zone) {
      if (!column.is_null(row))
        on_bad(row, "is in a column of times in UTC; name the table's zone with --timezone");
      out.append_null();
    } else {
      out.append(is_zoned ? zone->to_local(micros) : zone->to_utc(micros));
    }
  }
  return out.finish();
}

}  // namespace zipper
