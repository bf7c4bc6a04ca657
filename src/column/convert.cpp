#include "column/convert.hpp"

#include <cmath>
#include <utility>

#include "column/builder.hpp"
#include "column/format.hpp"
#include "column/utf8.hpp"

namespace zipper {
namespace {

Column parse_strings(const Column& column, Type to, const ValueRules& rules, const OnBadValue& on_bad) {
  std::vector<std::string_view> texts(column.size());
  for (size_t row = 0; row < texts.size(); ++row)
    texts[row] = column.is_null(row) ? kNullText : column.text(row);
  ColumnParser parser(to, rules);
  parser.append(texts, on_bad);
  return parser.finish();
}

// Impala and older Hive write strings as bare bytes.
Column bytes_as_strings(const Column& column, const OnBadValue& on_bad) {
  ColumnBuilder out(Kind::string, column.size());
  for (Row row = 0; row < column.size(); ++row) {
    const bool is_text = is_utf8(column.text(row));
    if (!is_text) on_bad(row, "is not UTF-8 text; make the column binary with --type or alter --type");
    if (is_text && !column.is_null(row)) {
      out.append_text(column.text(row));
    } else {
      out.append_null();
    }
  }
  return out.finish();
}

template <class To, class From>
bool fits(From value) {
  if constexpr (std::is_floating_point_v<From>) {
    constexpr auto kLeast = static_cast<From>(std::numeric_limits<To>::min());
    return value >= kLeast && value < -kLeast && value == std::trunc(value);
  } else {
    return std::in_range<To>(value);
  }
}

template <class To, class From>
Column cast_to_integers(const Column& column, Type to, const OnBadValue& on_bad) {
  std::vector<uint8_t> valid(column.size());
  unpack_validity(column, 0, valid.size(), valid.data());
  Buffer values = allocate(valid.size() * sizeof(To));
  To* const out = mutable_data<To>(values);
  const std::span<const From> in = column.values<From>();
  for (Row row = 0; row < in.size(); ++row) {
    const bool exact = fits<To>(in[row]);
    out[row] = exact ? static_cast<To>(in[row]) : 0;
    if (exact) continue;
    valid[row] = 0;
    on_bad(row, explain_bad_value(to_text(column, row), to, {}));
  }
  return {to, valid.size(), pack_validity(valid), std::move(values)};
}

template <class From>
Column to_integers(const Column& column, Type to, const OnBadValue& on_bad) {
  return to == Kind::int32 ? cast_to_integers<int32_t, From>(column, to, on_bad)
                           : cast_to_integers<int64_t, From>(column, to, on_bad);
}

}  // namespace

Column convert(const Column& column, Type to, const ValueRules& rules, const OnBadValue& on_bad) {
  const Type from = column.type();
  if (from == to) return column;
  if (from == Kind::string) return parse_strings(column, to, rules, on_bad);
  if (to == Kind::string) return from == Kind::binary ? bytes_as_strings(column, on_bad) : to_text(column);
  if (to.is_integer()) {
    if (from == Kind::boolean) return to_integers<uint8_t>(column, to, on_bad);
    if (from == Kind::int32) return to_integers<int32_t>(column, to, on_bad);
    if (from == Kind::int64) return to_integers<int64_t>(column, to, on_bad);
    if (from == Kind::float64) return to_integers<double>(column, to, on_bad);
  }
  // Text holds every value exactly, so the parser's rules settle all other pairs.
  return parse_strings(to_text(column), to,
                       {.zone = rules.zone, .zero_dates_are_null = rules.zero_dates_are_null}, on_bad);
}

}  // namespace zipper
