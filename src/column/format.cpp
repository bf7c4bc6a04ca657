#include "column/format.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"

// Each `put` writes one value, may write up to `kSlackBytes` past it, and returns its end.

namespace zipper {
namespace {

/// The four digits of each number below 10,000, the first in the lowest byte.
constexpr auto kDigits = [] {
  std::array<uint32_t, 10'000> table{};
  for (uint32_t n = 0; n < table.size(); ++n) {
    table[n] = 0x30303030 | n / 1000 | (n / 100 % 10) << 8 | (n / 10 % 10) << 16 | (n % 10) << 24;
  }
  return table;
}();

constexpr uint64_t two_digits(uint32_t n) { return kDigits[n] >> 16; }

/// `-MM-DD` for each day of a year that starts on 1 March.
constexpr auto kMonthAndDay = [] {
  std::array<uint64_t, 366> table{};
  for (uint32_t day = 0; day < table.size(); ++day) {
    const uint32_t month = (5 * day + 2) / 153;
    table[day] = '-' | two_digits((month + 2) % 12 + 1) << 8 | uint64_t{'-'} << 24 |
                 two_digits(day - (153 * month + 2) / 5 + 1) << 32;
  }
  return table;
}();

constexpr uint32_t kEightDigits = 100'000'000;
constexpr uint64_t kZeros = 0x3030303030303030;

inline char* put_word(char* out, uint64_t word, size_t bytes) {
  std::memcpy(out, &word, sizeof word);
  return out + bytes;
}

inline char* put_text(char* out, std::string_view text) { return out + text.copy(out, text.size()); }

inline uint64_t eight_digits(uint32_t n) { return kDigits[n / 10'000] | uint64_t{kDigits[n % 10'000]} << 32; }

inline char* put_below_eight_digits(char* out, uint32_t n) {
  const uint64_t digits = eight_digits(n);
  const int zeros = std::countr_zero((digits ^ kZeros) | uint64_t{1} << 56) / 8;
  return put_word(out, digits >> (zeros * 8), 8 - zeros);
}

template <class Unsigned>
char* put_many_digits(char* out, Unsigned n) {
  const Unsigned high = n / kEightDigits;
  out = high < kEightDigits ? put_below_eight_digits(out, high) : put_many_digits(out, high);
  return put_word(out, eight_digits(n - high * kEightDigits), 8);
}

inline char* put_unsigned(char* out, uint64_t n) {
  return n < kEightDigits ? put_below_eight_digits(out, n) : put_many_digits(out, n);
}

inline char* put_integer(char* out, int64_t n) {
  *out = '-';
  return put_unsigned(out + (n < 0 ? 1 : 0), n < 0 ? 0 - static_cast<uint64_t>(n) : n);
}

char* put_decimal(char* out, Int128 unscaled, int scale) {
  if (unscaled < 0) *out++ = '-';
  const Uint128 size = unscaled < 0 ? 0 - static_cast<Uint128>(unscaled) : unscaled;
  std::array<char, 128> padded;
  char* const first = padded.data() + 40;
  std::memset(padded.data(), '0', 40);
  const char* const end = size >> 64 == 0 ? put_unsigned(first, size) : put_many_digits(first, size);
  const char* const point = end - scale;
  const char* const begin = std::min<const char*>(first, point - 1);
  std::memcpy(out, begin, 40);
  out += point - begin;
  if (scale == 0) return out;
  *out = '.';
  std::memcpy(out + 1, point, 40);
  return out + 1 + scale;
}

/// The shortest digits that read back, laid out as Python and DuckDB do.
char* put_float(char* out, double value) {
  if (std::isnan(value)) return put_text(out, "NaN");
  if (std::isinf(value)) return put_text(out, value < 0 ? "-Infinity" : "Infinity");
  const double size = std::abs(value);
  if (size != 0 && (size < 1e-4 || size >= 1e16)) {
    return std::to_chars(out, out + 32, value, std::chars_format::scientific).ptr;
  }
  char* const end = std::to_chars(out, out + 32, value, std::chars_format::fixed).ptr;
  return value == std::trunc(value) ? put_text(end, ".0") : end;
}

constexpr int32_t kDaysPerEra = 146'097;   // 400 years
constexpr int32_t kDaysToEpoch = 719'468;  // From 0000-03-01.

struct YearAndDay {
  uint32_t year;
  uint32_t day_from_march;
};

/// The method of Neri and Schneider, for days counted from 0000-03-01.
inline YearAndDay split_days(uint32_t days) {
  const uint32_t quarters = 4 * days + 3;
  const uint32_t in_century = quarters % kDaysPerEra | 3;
  const uint32_t day = in_century % 1461 / 4;
  return {quarters / kDaysPerEra * 100 + in_century / 1461 + (day >= 306 ? 1 : 0), day};
}

char* put_distant_date(char* out, Day day) {
  const int64_t days = int64_t{day} + kDaysToEpoch;
  const int64_t era = days / kDaysPerEra - (days % kDaysPerEra < 0 ? 1 : 0);
  const YearAndDay date = split_days(days - era * kDaysPerEra);
  const int64_t year = era * 400 + date.year;
  out = std::format_to(out, "{}{:04}", year < 0 ? "-" : "", std::abs(year));
  return put_word(out, kMonthAndDay[date.day_from_march], 6);
}

inline char* put_date(char* out, Day day) {
  if (day < kFirstDay || day > kOpenDay) [[unlikely]] {
    return put_distant_date(out, day);
  }
  const YearAndDay date = split_days(day + kDaysToEpoch);
  return put_word(put_word(out, kDigits[date.year], 4), kMonthAndDay[date.day_from_march], 6);
}

inline char* put_timestamp(char* out, int64_t micros) {
  const Day day = day_of_micros(micros);
  const uint64_t in_day = static_cast<uint64_t>(micros) - static_cast<uint64_t>(day) * kMicrosPerDay;
  const auto seconds = static_cast<uint32_t>(in_day / kMicrosPerSecond);
  const auto fraction = static_cast<uint32_t>(in_day % kMicrosPerSecond);
  out = put_date(out, day);
  *out++ = ' ';
  constexpr uint64_t kColons = uint64_t{':'} << 16 | uint64_t{':'} << 40;
  out = put_word(out,
                 kColons | two_digits(seconds / 3600) | two_digits(seconds / 60 % 60) << 24 |
                     two_digits(seconds % 60) << 48,
                 8);
  if (fraction == 0) return out;
  *out++ = '.';
  const uint64_t digits = eight_digits(fraction * 100);
  return put_word(out, digits, 8 - std::countl_zero(digits ^ kZeros) / 8);
}

/// As DuckDB spells a blob.
char* put_blob(char* out, std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  for (const unsigned char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '"') {
      *out++ = static_cast<char>(byte);
    } else {
      out = put_word(out, '\\' | 'x' << 8 | kHex[byte >> 4] << 16 | kHex[byte & 15] << 24, 4);
    }
  }
  return out;
}

template <class Put>
Column spell_rows(const Column& column, size_t most_bytes, Put put) {
  const size_t rows = column.size();
  Buffer bytes = allocate(most_bytes);
  Buffer offsets = allocate((rows + 1) * sizeof(int32_t));
  char* const first = mutable_data<char>(bytes);
  auto* const ends = mutable_data<int32_t>(offsets) + 1;
  ends[-1] = 0;
  char* out = first;
  Buffer validity;
  if (column.may_have_nulls()) {
    std::vector<uint8_t> valid(rows);
    unpack_validity(column, 0, rows, valid.data());
    for (size_t row = 0; row < rows; ++row) {
      // A NULL's slot is spelled and dropped, which is cheaper than a branch that cannot be predicted.
      out += (put(out, row) - out) & -ptrdiff_t{valid[row]};
      ends[row] = static_cast<int32_t>(out - first);
    }
    validity = pack_validity(valid);
  } else {
    for (size_t row = 0; row < rows; ++row) {
      out = put(out, row);
      ends[row] = static_cast<int32_t>(out - first);
    }
  }
  ensure(out - first <= INT32_MAX);
  return {Kind::string, rows, std::move(validity), arrow::SliceBuffer(bytes, 0, out - first),
          std::move(offsets)};
}

template <class T, class Put>
Column spell_values(const Column& column, size_t longest_bytes, Put put) {
  const T* values = column.values<T>().data();
  return spell_rows(column, (column.size() + 1) * longest_bytes,
                    [=](char* out, size_t row) { return put(out, values[row]); });
}

}  // namespace

std::string date_text(Day day) {
  std::array<char, 32> text;
  return {text.data(), put_date(text.data(), day)};
}

std::string to_text(const Column& column, size_t row) {
  return std::string(to_text(column.slice(row, 1)).text(0));
}

Column to_text(const Column& column) {
  switch (column.type().kind) {
    case Kind::boolean:
      return spell_values<uint8_t>(
          column, 5, [](char* out, uint8_t value) { return put_text(out, value ? "true" : "false"); });
    case Kind::int32:
      return spell_values<int32_t>(column, 11,
                                   [](char* out, int32_t value) { return put_integer(out, value); });
    case Kind::int64:
      return spell_values<int64_t>(column, 20,
                                   [](char* out, int64_t value) { return put_integer(out, value); });
    case Kind::float64:
      return spell_values<double>(column, 24, put_float);
    case Kind::decimal:
      return spell_values<Int128>(column, 42, [scale = column.type().scale](char* out, Int128 value) {
        return put_decimal(out, value, scale);
      });
    case Kind::date:
      return spell_values<Day>(column, 14, [](char* out, Day day) { return put_date(out, day); });
    case Kind::timestamp:
      return spell_values<int64_t>(column, 29,
                                   [](char* out, int64_t micros) { return put_timestamp(out, micros); });
    case Kind::binary:
      return spell_rows(column, 4 * column.raw(0, column.size()).size(),
                        [&](char* out, size_t row) { return put_blob(out, column.text(row)); });
    default:
      return column;
  }
}

Column end_dates_to_text(const Column& dates, std::string_view open_end) {
  if (open_end != "null") {
    const Buffer padded = copy_to_buffer(open_end);
    return spell_values<Day>(dates, 14 + open_end.size(), [&](char* out, Day day) {
      if (day != kOpenDay) return put_date(out, day);
      copy_with_slack(out, padded->data_as<char>(), open_end.size());
      return out + open_end.size();
    });
  }
  const std::span<const Day> days = dates.values<Day>();
  std::vector<uint8_t> valid(days.size());
  unpack_validity(dates, 0, days.size(), valid.data());
  for (size_t row = 0; row < days.size(); ++row) valid[row] &= days[row] != kOpenDay ? 1 : 0;
  return to_text(
      Column(Kind::date, days.size(), pack_validity(valid), copy_to_buffer(dates.raw(0, days.size()))));
}

}  // namespace zipper
