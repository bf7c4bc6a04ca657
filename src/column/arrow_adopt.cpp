#include "column/arrow.hpp"
#include "column/builder.hpp"
#include "column/format.hpp"
#include "column/utf8.hpp"

namespace zipper {
namespace {

bool has_filled_null(const Column& column) {
  std::vector<uint8_t> valid(column.size());
  unpack_validity(column, 0, valid.size(), valid.data());
  const auto any_null_where = [&](auto is_filled) {
    uint8_t found = 0;
    for (size_t row = 0; row < valid.size(); ++row)
      found |= (valid[row] ^ 1) & static_cast<uint8_t>(is_filled(row));
    return found != 0;
  };
  if (column.type().is_bytes()) {
    return any_null_where(
        [offsets = column.offsets()](size_t row) { return offsets[row] != offsets[row + 1]; });
  }
  return visit_width(column.type(), [&]<class T>(T) {
    return any_null_where([values = column.values<T>()](size_t row) { return values[row] != 0; });
  });
}

Column with_empty_nulls(const Column& column) {
  if (!column.may_have_nulls() || !has_filled_null(column)) return column;
  ColumnBuilder builder(column.type(), column.size());
  for (size_t row = 0; row < column.size(); ++row) {
    column.is_null(row) ? builder.append_null() : builder.append_from(column, row);
  }
  return builder.finish();
}

/// Values are UTF-8 if they are so end to end, and none starts inside a character.
bool is_all_utf8(const Column& column) {
  const std::string_view all = column.raw(0, column.size());
  uint8_t bits = 0;
  for (const char byte : all) bits |= byte;
  if (bits < 0x80) return true;
  const int32_t* const offsets = column.offsets();
  const int32_t end = offsets[column.size()];
  bool splits = false;
  for (size_t row = 0; row < column.size() && offsets[row] < end; ++row) {
    splits |= (column.bytes()[offsets[row]] & 0xc0) == 0x80;
  }
  return !splits && is_utf8(all);
}

void check_strings(const Column& column, const OnUnfitValue& on_unfit) {
  if (is_all_utf8(column)) return;
  for (size_t row = 0; row < column.size(); ++row) {
    if (is_utf8(column.text(row))) continue;
    on_unfit(row, std::string(column.text(row)),
             "is not UTF-8; store it as UTF-8 or as binary, or --skip the column");
  }
}

void check_decimals(const Column& column, const OnUnfitValue& on_unfit) {
  Int128 limit = 1;
  for (int digit = 0; digit < column.type().precision; ++digit) limit *= 10;
  const std::span<const Int128> values = column.values<Int128>();
  for (size_t row = 0; row < values.size(); ++row) {
    if (values[row] < limit && values[row] > -limit) continue;
    on_unfit(row, to_text(column, row), "has more digits than its own type, " + type_name(column.type()));
  }
}

}  // namespace

Column adopt(const Column& column, const OnUnfitValue& on_unfit) {
  Column clean = with_empty_nulls(column);
  if (clean.type().kind == Kind::string) check_strings(clean, on_unfit);
  if (clean.type().kind == Kind::decimal) check_decimals(clean, on_unfit);
  return clean;
}

}  // namespace zipper
