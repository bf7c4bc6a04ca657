#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/util/bitmap_ops.h>
#include <arrow/util/float16.h>

#include <cstring>
#include <unordered_map>

#include "base/fail.hpp"
#include "column/arrow.hpp"
#include "column/builder.hpp"
#include "column/calendar.hpp"
#include "column/gather.hpp"

namespace zipper {
namespace {

using Id = arrow::Type;

Buffer validity_of(const arrow::Array& array) {
  if (array.null_count() == 0) return nullptr;
  Buffer bitmap = allocate((array.length() + 7) / 8);
  arrow::internal::CopyBitmap(array.null_bitmap_data(), array.offset(), array.length(),
                              bitmap->mutable_data(), 0);
  return bitmap;
}

/// A column of `value_of(row)`.
template <class To, class ValueOf>
Column generate(const arrow::Array& array, Type type, ValueOf value_of) {
  const size_t rows = array.length();
  Buffer values = allocate(rows * sizeof(To));
  To* const out = mutable_data<To>(values);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number, and keeps its sign.
  for (size_t row = 0; row < rows; ++row) out[row] = value_of(row);
  return {type, rows, validity_of(array), std::move(values)};
}

template <class From, class To>
Column widen(const arrow::Array& array, Type type) {
  return generate<To>(array, type, [in = array.data()->GetValues<From>(1)](size_t row) { return in[row]; });
}

/// Counts of some unit as counts of one that is `divisor / factor` times as long.
template <class To>
Column rescale(const arrow::Array& array, Type type, int64_t factor, int64_t divisor, std::string_view unit,
               const OnUnfitValue& on_unfit) {
  const auto* const in = array.data()->GetValues<int64_t>(1);
  return generate<To>(array, type, [&](size_t row) {
    const int64_t whole = divisor == 1 ? in[row] : in[row] / divisor;
    To value = 0;
    const bool is_far = __builtin_mul_overflow(whole, factor, &value);
    if ((is_far || whole * divisor != in[row]) && array.IsValid(static_cast<int64_t>(row))) [[unlikely]] {
      on_unfit(row, std::format("{} {} since 1970", in[row], unit),
               std::format("is {} than a {} can hold; change it where it is made, or --skip the column",
                           is_far ? "further off" : "finer", type_name(type)));
    }
    return value;
  });
}

Column import_timestamps(const arrow::Array& array, const OnUnfitValue& on_unfit) {
  switch (static_cast<const arrow::TimestampType&>(*array.type()).unit()) {
    case arrow::TimeUnit::SECOND:
      return rescale<int64_t>(array, Kind::timestamp, kMicrosPerSecond, 1, "s", on_unfit);
    case arrow::TimeUnit::MILLI:
      return rescale<int64_t>(array, Kind::timestamp, 1000, 1, "ms", on_unfit);
    case arrow::TimeUnit::NANO:
      return rescale<int64_t>(array, Kind::timestamp, 1, 1000, "ns", on_unfit);
    default:
      return widen<int64_t, int64_t>(array, Kind::timestamp);
  }
}

Column import_wide_decimals(const arrow::Array& array, Type type, const OnUnfitValue& on_unfit) {
  const auto& decimals = static_cast<const arrow::FixedSizeBinaryArray&>(array);
  return generate<Int128>(array, type, [&](size_t row) {
    const auto at = static_cast<int64_t>(row);
    std::array<Int128, 2> halves{};
    std::memcpy(halves.data(), decimals.GetValue(at), decimals.byte_width());
    if (array.type_id() == Id::DECIMAL256 && halves[1] != halves[0] >> 127 && array.IsValid(at)) {
      on_unfit(row, static_cast<const arrow::Decimal256Array&>(array).FormatValue(at),
               std::format("has more digits than its own type, {}", type_name(type)));
    }
    return halves[0];
  });
}

template <class Array>
Column import_with_offsets(const arrow::Array& array, Type type) {
  const auto& texts = static_cast<const Array&>(array);
  const size_t rows = array.length();
  const auto* const in = texts.raw_value_offsets();
  ensure(texts.total_values_length() <= INT32_MAX);
  Buffer offsets = allocate((rows + 1) * sizeof(int32_t));
  std::transform(in, in + rows + 1, mutable_data<int32_t>(offsets),
                 [first = in[0]](auto at) { return at - first; });
  const std::string_view bytes(reinterpret_cast<const char*>(texts.raw_data()) + in[0], in[rows] - in[0]);
  return {type, rows, validity_of(array), copy_to_buffer(bytes), std::move(offsets)};
}

template <class Array>
Column import_views(const arrow::Array& array, Type type) {
  ColumnBuilder builder(type, array.length());
  for (const std::optional<std::string_view> text : static_cast<const Array&>(array)) {
    text ? builder.append_text(*text) : builder.append_null();
  }
  return builder.finish();
}

Column import_dictionary(const arrow::DictionaryArray& array, const OnUnfitValue& on_unfit) {
  Rows rows(array.length());
  for (Row row = 0; row < rows.size(); ++row)
    rows[row] = array.IsValid(row) ? array.GetValueIndex(row) : kNoRow;
  std::unordered_map<size_t, std::pair<std::string, std::string>> unfit;
  const Column values =
      from_arrow(*array.dictionary(), [&](size_t entry, const std::string& value,
                                          const std::string& problem) { unfit[entry] = {value, problem}; });
  for (size_t row = 0; !unfit.empty() && row < rows.size(); ++row) {
    if (const auto found = unfit.find(rows[row]); found != unfit.end())
      on_unfit(row, found->second.first, found->second.second);
  }
  return take_or_null(values, rows);
}

Column import_values(const arrow::Array& array, Type type, const OnUnfitValue& on_unfit) {
  switch (array.type_id()) {
    case Id::BOOL:
      return generate<uint8_t>(array, type, [&](int64_t row) {
        return static_cast<const arrow::BooleanArray&>(array).Value(row);
      });
    case Id::INT8:
      return widen<int8_t, int32_t>(array, type);
    case Id::UINT8:
      return widen<uint8_t, int32_t>(array, type);
    case Id::INT16:
      return widen<int16_t, int32_t>(array, type);
    case Id::UINT16:
      return widen<uint16_t, int32_t>(array, type);
    case Id::INT32:
    case Id::DATE32:
      return widen<int32_t, int32_t>(array, type);
    case Id::UINT32:
      return widen<uint32_t, int64_t>(array, type);
    case Id::INT64:
      return widen<int64_t, int64_t>(array, type);
    case Id::UINT64:
      return widen<uint64_t, Int128>(array, type);
    case Id::HALF_FLOAT:
      return generate<double>(array, type, [in = array.data()->GetValues<uint16_t>(1)](size_t row) {
        return arrow::util::Float16::FromBits(in[row]).ToDouble();
      });
    case Id::FLOAT:
      return widen<float, double>(array, type);
    case Id::DOUBLE:
      return widen<double, double>(array, type);
    case Id::DECIMAL32:
      return widen<int32_t, Int128>(array, type);
    case Id::DECIMAL64:
      return widen<int64_t, Int128>(array, type);
    case Id::DECIMAL128:
    case Id::DECIMAL256:
      return import_wide_decimals(array, type, on_unfit);
    case Id::DATE64:
      return rescale<int32_t>(array, type, 1, kMicrosPerDay / 1000, "ms", on_unfit);
    case Id::TIMESTAMP:
      return import_timestamps(array, on_unfit);
    case Id::STRING:
    case Id::BINARY:
      return import_with_offsets<arrow::BinaryArray>(array, type);
    case Id::LARGE_STRING:
    case Id::LARGE_BINARY:
      return import_with_offsets<arrow::LargeBinaryArray>(array, type);
    case Id::FIXED_SIZE_BINARY:
      return import_views<arrow::FixedSizeBinaryArray>(array, type);
    default:
      return import_views<arrow::BinaryViewArray>(array, type);
  }
}

}  // namespace

std::optional<Type> type_from_arrow(const arrow::DataType& type) {
  const Id::type id = type.id();
  if (id == Id::DICTIONARY)
    return type_from_arrow(*static_cast<const arrow::DictionaryType&>(type).value_type());
  if (id == Id::EXTENSION)
    return type_from_arrow(*static_cast<const arrow::ExtensionType&>(type).storage_type());
  if (id == Id::BOOL) return Kind::boolean;
  if (id == Id::UINT64) return Type::decimal(20, 0);
  if (id == Id::INT64 || id == Id::UINT32) return Kind::int64;
  if (arrow::is_integer(id)) return Kind::int32;
  if (arrow::is_floating(id)) return Kind::float64;
  if (id == Id::DATE32 || id == Id::DATE64) return Kind::date;
  if (id == Id::TIMESTAMP) return Kind::timestamp;
  if (arrow::is_string(id) || id == Id::STRING_VIEW || id == Id::NA) return Kind::string;
  if (arrow::is_binary(id) || id == Id::BINARY_VIEW || id == Id::FIXED_SIZE_BINARY) return Kind::binary;
  if (!arrow::is_decimal(id)) return std::nullopt;
  const auto& decimal = static_cast<const arrow::DecimalType&>(type);
  const int precision = std::max(decimal.precision(), decimal.scale());
  if (precision > kMaxDecimalPrecision || decimal.scale() < 0) return std::nullopt;
  return Type::decimal(precision, decimal.scale());
}

Column from_arrow(const arrow::Array& array, const OnUnfitValue& on_unfit) {
  const Type type = type_from_arrow(*array.type()).value();
  if (array.null_count() == array.length()) return Column::nulls(type, array.length());
  if (array.type_id() == Id::DICTIONARY) {
    return import_dictionary(static_cast<const arrow::DictionaryArray&>(array), on_unfit);
  }
  if (array.type_id() == Id::EXTENSION) {
    return from_arrow(*static_cast<const arrow::ExtensionArray&>(array).storage(), on_unfit);
  }
  return adopt(import_values(array, type, on_unfit), on_unfit);
}

}  // namespace zipper
