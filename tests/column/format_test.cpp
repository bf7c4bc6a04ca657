#include "column/format.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <random>

#include "support/columns.hpp"

namespace zipper {
namespace {

template <class T>
Texts spelled(Type type, const std::vector<T>& values) {
  return texts_of(to_text(Column::of(type, values)));
}

TEST(Format, IntegersOfEveryLength) {
  std::vector<int64_t> values = {INT64_MIN, INT64_MAX};
  for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
    values.insert(values.end(), {power - 1, power, power + 1, -power, power * 7 + 3});
  }
  Texts expected;
  for (const int64_t value : values) expected.emplace_back(std::to_string(value));
  EXPECT_EQ(spelled(Kind::int64, values), expected);
  EXPECT_EQ(spelled<int32_t>(Kind::int32, {INT32_MIN, INT32_MAX}), (Texts{"-2147483648", "2147483647"}));
}

TEST(Format, EveryDayAgreesWithTheStandardCalendar) {
  for (Day day = kFirstDay; day <= kOpenDay + 800; ++day) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
    const std::string year = std::to_string(10'000 + static_cast<int>(date.year())).substr(1);
    const std::string rest = std::to_string(10'000 + unsigned{date.month()} * 100 + unsigned{date.day()});
    ASSERT_EQ(date_text(day),
              (day > kOpenDay ? "1" : "") + year + "-" + rest.substr(1, 2) + "-" + rest.substr(3));
  }
  EXPECT_EQ(date_text(kFirstDay - 367), "-0001-12-31");
}

TEST(Format, TimesShowOnlyTheFractionTheyHave) {
  EXPECT_EQ(spelled<int64_t>(Kind::timestamp, {0, -1, 1592186400120000, 9089380393200000000, INT64_MAX}),
            (Texts{"1970-01-01 00:00:00", "1969-12-31 23:59:59.999999", "2020-06-15 02:00:00.12",
                   "290000-12-30 23:00:00", "294247-01-10 04:00:54.775807"}));
}

TEST(Format, DecimalsKeepTheirScale) {
  EXPECT_EQ(spelled<Int128>(Type::decimal(10, 2), {0, 5, -5, 110, -12345}),
            (Texts{"0.00", "0.05", "-0.05", "1.10", "-123.45"}));
  Int128 largest = 0;
  for (int digit = 0; digit < 38; ++digit) largest = largest * 10 + 9;
  EXPECT_EQ(spelled<Int128>(Type::decimal(38, 0), {-largest}), (Texts{"-" + std::string(38, '9')}));
  EXPECT_EQ(spelled<Int128>(Type::decimal(38, 38), {largest, -1}),
            (Texts{"0." + std::string(38, '9'), "-0." + std::string(37, '0') + "1"}));
}

TEST(Format, FloatsAreShortAndReadBack) {
  EXPECT_EQ(spelled<double>(Kind::float64, {0.1, -0.0, 100000, 1e16, 1e-5, NAN, -INFINITY}),
            (Texts{"0.1", "-0.0", "100000.0", "1e+16", "1e-05", "NaN", "-Infinity"}));
  std::mt19937_64 random(1);
  std::vector<double> values;
  while (values.size() < 20'000) {
    const auto value = std::bit_cast<double>(random());
    if (std::isfinite(value))
      values.insert(values.end(), {value, std::ldexp(value / std::exp2(std::logb(value)),
                                                     static_cast<int>(random() % 70) - 15)});
  }
  const Texts texts = spelled(Kind::float64, values);
  for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(std::strtod(texts[i]->c_str(), nullptr), values[i]);
}

TEST(Format, NullsAndBlobsInASlice) {
  ColumnBuilder builder(Kind::binary);
  builder.append_text("skipped");
  builder.append_text(std::string("a\0\xff\\\"", 5));
  builder.append_null();
  builder.append_text("");
  EXPECT_EQ(texts_of(to_text(builder.finish().slice(1, 3))),
            (Texts{R"(a\x00\xFF\x5C\x22)", std::nullopt, ""}));
}

TEST(Format, OpenEnds) {
  const Column ends = Column::of<Day>(Kind::date, {0, kOpenDay});
  EXPECT_EQ(texts_of(end_dates_to_text(ends, "99991231")), (Texts{"1970-01-01", "99991231"}));
  EXPECT_EQ(texts_of(end_dates_to_text(ends, "null")), (Texts{"1970-01-01", std::nullopt}));
}

}  // namespace
}  // namespace zipper
