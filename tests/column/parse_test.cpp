#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "column/convert.hpp"
#include "column/format.hpp"
#include "support/columns.hpp"
#include "zipper/error.hpp"

namespace zipper {
namespace {

using testing::HasSubstr;

/// The one value as zipper prints it, `NULL`, or `!` and the problem.
std::string converted(const Column& column, Type type, const ValueRules& rules = {}) {
  std::string problem;
  const Column value =
      convert(column, type, rules, [&](Row, const std::string& told) { problem = "!" + told; });
  EXPECT_TRUE(problem.empty() || value.is_null(0));
  return !problem.empty() ? problem : value.is_null(0) ? "NULL" : to_text(value, 0);
}

std::string parsed(const std::string& text, Type type, const ValueRules& rules = {}) {
  return converted(text_column({text}), type, rules);
}

void expect_values(Type type, const std::map<std::string, std::string>& cases, const ValueRules& rules = {}) {
  for (const auto& [text, value] : cases) EXPECT_EQ(parsed(text, type, rules), value) << text;
}

void expect_refused(Type type, const std::vector<std::string>& texts, const std::string& remedy,
                    const ValueRules& rules = {}) {
  for (const std::string& text : texts) EXPECT_THAT(parsed(text, type, rules), HasSubstr(remedy)) << text;
}

void expect_round_trip(const Column& column) {
  const Column again = convert(to_text(column), column.type(), {}, [&](Row row, const std::string& problem) {
    ADD_FAILURE() << to_text(column, row) << " " << problem;
  });
  EXPECT_TRUE(again.raw(0, again.size()) == column.raw(0, column.size()));
}

TEST(Parse, IntegersAreExact) {
  expect_values(Kind::int64, {{"0", "0"},
                              {"-0", "0"},
                              {" 12 ", "12"},
                              {"1.00", "1"},
                              {"", "NULL"},
                              {"-9223372036854775808", "-9223372036854775808"}});
  expect_refused(Kind::int64,
                 {"007", "+86", "1.5", "1e3", "9223372036854775808", "-", ".0", "1 2", "NA", "12:"},
                 "alter --type");
  expect_values(Kind::int32, {{"2147483647", "2147483647"}, {"-2147483648", "-2147483648"}});
  expect_refused(Kind::int32, {"2147483648", "-2147483649"}, "does not fit");
  expect_refused(Kind::int32, {"NULL"}, "--null");
  EXPECT_FALSE(parse_canonical_integer("1.0") || parse_canonical_integer("-0") ||
               parse_canonical_integer(""));
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<int64_t> values(10'000);
  for (int64_t& value : values) value = static_cast<int64_t>(random()) >> (random() % 64);
  expect_round_trip(int_column(values));
}

TEST(Parse, DecimalsAreNeverRounded) {
  const Type money = Type::decimal(5, 2);
  expect_values(money, {{"1.1", "1.10"},
                        {"-999.990", "-999.99"},
                        {".5", "0.50"},
                        {"0E-8", "0.00"},
                        {"1.5e2", "150.00"},
                        {"0e999999999", "0.00"}});
  expect_refused(money, {"1.005", "1000", "1e-3", "nan", "1.2.3"}, "--type");
  expect_values(money, {{"-999.05", "-999.05"}, {"-0.00", "0.00"}});
  expect_refused(money, {"1000.00"}, "does not fit");
  expect_refused(money, {"1,5"}, "--decimal-comma");
  expect_values(money, {{"1,5", "1.50"}}, {.decimal_comma = true});
  expect_refused(money, {"1.234"}, "thousands", {.decimal_comma = true});
  expect_values(Type::decimal(38, 0), {{std::string(38, '9'), std::string(38, '9')}});
  expect_refused(Type::decimal(38, 0), {std::string(39, '9')}, "does not fit");
}

TEST(Parse, FloatsComeBack) {
  expect_values(Kind::float64,
                {{"0.10000000000000001", "0.1"}, {"-inf", "-Infinity"}, {"NAN", "NaN"}, {"+1E2", "100.0"}});
  expect_refused(Kind::float64, {"9007199254740993", "1e999", "1e-999", "0x10", "--1"}, "--type");
  std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed)
  std::vector<double> values = {-0.0, 5e-324, INFINITY};
  while (values.size() < 10'000) {
    if (const auto value = std::bit_cast<double>(random()); !std::isnan(value)) values.push_back(value);
  }
  expect_round_trip(Column::of(Kind::float64, values));
}

TEST(Parse, BoolsAndBytes) {
  expect_values(Kind::boolean, {{"TRUE", "true"}, {"False", "false"}, {"1", "true"}, {"0", "false"}});
  expect_refused(Kind::boolean, {"2", "yes"}, "bool");
  expect_values(Kind::binary, {{"a\\x00\\xff", "a\\x00\\xFF"}, {"", ""}});
  expect_refused(Kind::binary, {"\\", "\\x4", "\\xZZ", "\\n12"}, "\\xHH");
}

TEST(Parse, DatesAreYearFirst) {
  for (const char* text :
       {"2020-06-04", "2020/6/4", "2020.6.4", "20200604", "2020年6月4日", "2020-06-04 00:00:00.0"}) {
    EXPECT_EQ(parsed(text, Kind::date), "2020-06-04") << text;
  }
  expect_refused(Kind::date,
                 {"2021-02-29", "2020-13-01", "2020-00-10", "2020-06-00", "0000-01-01", "2020-06/14",
                  "20-06-14", "20200-06-14", "2020-06-145", "2020-06-14 08:00", "9999-99-99", "43996"},
                 "--type");
  expect_refused(Kind::date, {"03/04/2020", "25.12.2020"}, "--date-order");
  expect_values(Kind::date, {{"03/04/2020", "2020-04-03"}, {"2020-03-04", "2020-03-04"}},
                {.date_order = DateOrder::dmy});
  expect_values(Kind::date, {{"03/04/2020", "2020-03-04"}}, {.date_order = DateOrder::mdy});
  expect_refused(Kind::timestamp, {"0000-00-00", "0000-00-00 00:00:00"}, "--zero-dates null");
  expect_values(Kind::date, {{"0000-00-00", "NULL"}}, {.zero_dates_are_null = true});
  std::vector<Day> days;
  for (Day day = kFirstDay; day <= kOpenDay; day += day > 0 && day < 30'000 ? 1 : 97) days.push_back(day);
  expect_round_trip(Column::of(Kind::date, days));
}

TEST(Parse, TimesKeepEveryDigit) {
  for (const char* text :
       {"2020-06-14T20:05:00", "2020/6/14 20:05", "20200614200500", "20200614T200500", "2020-06-14 8:05 PM",
        "2020年6月14日 20时5分0秒", "2020-06-14 20:05:00.000000000"}) {
    EXPECT_EQ(parsed(text, Kind::timestamp), "2020-06-14 20:05:00") << text;
  }
  expect_refused(Kind::timestamp, {"2020-06-14 20:05:00.1234567"}, "microseconds");
  expect_refused(Kind::timestamp,
                 {"2020-06-14 24:00:00", "2020-06-14 20:60:00", "2020-06-14 20:05:60", "2020-06-14 20",
                  "2020-06-14 20:05:00.", "2020-06-14 20:05:00 CST", "999999-01-01 00:00:00"},
                 "--type");
  std::mt19937_64 random(3);  // NOLINT(bugprone-random-generator-seed)
  std::vector<int64_t> times = {9'089'380'393'200'000'000};
  while (times.size() < 10'000)
    times.push_back(kFirstDay * kMicrosPerDay + static_cast<int64_t>(random() >> 6));
  expect_round_trip(Column::of(Kind::timestamp, times));
}

TEST(Parse, ZonedTimesMoveToTheTablesZone) {
  const std::vector<std::string> texts = {"2020-06-14T16:30:00Z", "2020-06-14 16:30:00 UTC",
                                          "2020-06-14 22:00:00+05:30", "2020-06-14 11:30:00 -0500",
                                          "2020-06-14 18:30:00+02"};
  expect_refused(Kind::timestamp, texts, "--timezone");
  for (const std::string& text : texts) {
    EXPECT_EQ(parsed(text, Kind::timestamp, {Zone("Asia/Shanghai")}), "2020-06-15 00:30:00") << text;
  }
}

TEST(Zone, SettlesRepeatedAndSkippedTimes) {
  const auto at = [](const char* text) { return parse_time(text)->micros; };
  const Zone zone("America/New_York");
  EXPECT_EQ(zone.to_utc(at("2021-11-07 01:30")), at("2021-11-07 05:30"));
  EXPECT_EQ(zone.to_utc(at("2021-11-07 02:00")), at("2021-11-07 07:00"));
  EXPECT_EQ(zone.to_utc(at("2021-03-14 02:30")), at("2021-03-14 07:00"));
  EXPECT_EQ(zone.to_local(at("2021-03-14 07:00")), at("2021-03-14 03:00"));
  EXPECT_EQ(zone.to_local(at("2021-03-14 06:59:59.999999")), at("2021-03-14 01:59:59.999999"));
  EXPECT_EQ(zone.to_utc(at("9999-12-31 00:00")), at("9999-12-31 05:00"));
  EXPECT_EQ(zone.to_utc(INT64_MAX), INT64_MAX);
  EXPECT_EQ(zone.to_local(INT64_MIN), INT64_MIN);
  EXPECT_EQ(Zone("-03:30").to_local(at("2020-01-01 00:00")), at("2019-12-31 20:30"));
  EXPECT_THAT([] { Zone("Asia/Shangai"); }, testing::ThrowsMessage<Error>(HasSubstr("'Asia/Shanghai'?")));
}

TEST(Convert, ChangesTypeOnlyWhereExact) {
  const auto real = [](double value) { return Column::filled(Kind::float64, 1, value); };
  EXPECT_EQ(converted(int_column({-5}), Kind::int32), "-5");
  EXPECT_EQ(converted(int_column({5}), Type::decimal(3, 2)), "5.00");
  EXPECT_EQ(converted(real(1e18), Kind::int64), "1000000000000000000");
  EXPECT_EQ(converted(real(0.1), Type::decimal(3, 2), {.decimal_comma = true}), "0.10");
  EXPECT_EQ(converted(Column::filled(Kind::date, 1, Day{1}), Kind::timestamp), "1970-01-02 00:00:00");
  EXPECT_EQ(converted(Column::nulls(Kind::float64, 1), Kind::int32), "NULL");
  EXPECT_THAT(converted(int_column({int64_t{1} << 31}), Kind::int32), HasSubstr("alter --type"));
  EXPECT_THAT(converted(int_column({(int64_t{1} << 53) + 1}), Kind::float64), HasSubstr("does not fit"));
  for (const double value : {0.5, 0x1p63, double{NAN}})
    EXPECT_THAT(converted(real(value), Kind::int64), HasSubstr("--type"));
  EXPECT_THAT(converted(Column::filled(Kind::timestamp, 1, int64_t{1}), Kind::date),
              HasSubstr("time of day"));
  const auto bytes = [](const std::string& text) {
    return convert(text_column({text}), Kind::binary, {}, {});
  };
  EXPECT_EQ(converted(bytes("张"), Kind::string), "张");
  EXPECT_THAT(converted(bytes("\\xFF"), Kind::string), HasSubstr("UTF-8"));
}

}  // namespace
}  // namespace zipper
