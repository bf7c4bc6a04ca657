#include <algorithm>
#include <array>
#include <chrono>

#include "base/text.hpp"
#include "column/parse.hpp"

namespace zipper {
namespace {

/// Text that is used up from its front.
struct Cursor {
  std::string_view rest;

  bool take(std::string_view word) {
    if (!rest.starts_with(word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }
  bool take_spaces() {
    const size_t count = std::min(rest.find_first_not_of(' '), rest.size());
    rest.remove_prefix(count);
    return count > 0;
  }
  size_t digits_ahead() const {
    return std::ranges::find_if(rest, [](char c) { return c < '0' || c > '9'; }) - rest.begin();
  }
  /// Takes as many digits as there are, up to `most`. -1 where there are fewer than `least`.
  int number(size_t least, size_t most) {
    const size_t count = std::min(digits_ahead(), most);
    if (count < least) return -1;
    int value = 0;
    for (const char digit : rest.substr(0, count)) value = value * 10 + (digit - '0');
    rest.remove_prefix(count);
    return value;
  }
};

std::optional<Day> make_day(int year, int month, int day) {
  if (year < 1 || month < 1 || day < 1) return std::nullopt;
  // The calendar repeats every 400 years, and the library's years end at 32767.
  const std::chrono::year_month_day date = std::chrono::year(year % 400) / month / day;
  if (!date.ok()) return std::nullopt;
  return static_cast<Day>(std::chrono::sys_days(date).time_since_epoch().count()) + year / 400 * 146'097;
}

std::optional<Day> take_day(Cursor& in, DateOrder order) {
  const size_t digits = in.digits_ahead();
  if (digits == 8 || digits == 14) {
    const std::array parts = {in.number(4, 4), in.number(2, 2), in.number(2, 2)};
    return make_day(parts[0], parts[1], parts[2]);
  }
  const bool year_first = digits == 4 || (digits > 4 && digits <= 6 && !in.rest.starts_with('0'));
  if (!year_first && (digits > 2 || order == DateOrder::ymd)) return std::nullopt;
  const int first = in.number(1, 6);
  if (year_first && in.take("年")) {
    const int month = in.number(1, 2);
    const int day = in.take("月") ? in.number(1, 2) : -1;
    return in.take("日") ? make_day(first, month, day) : std::nullopt;
  }
  const std::string_view separator = in.rest.substr(0, 1);
  if (!in.take("-") && !in.take("/") && !in.take(".")) return std::nullopt;
  const int second = in.number(1, 2);
  if (!in.take(separator)) return std::nullopt;
  const int third = year_first ? in.number(1, 2) : in.number(4, 4);
  if (in.digits_ahead() > 0) return std::nullopt;
  if (year_first) return make_day(first, second, third);
  return order == DateOrder::dmy ? make_day(third, second, first) : make_day(third, first, second);
}

/// Microseconds; -1 where finer digits would be lost.
int take_fraction(Cursor& in) {
  if (!in.take(".") && !in.take(",")) return 0;
  const size_t digits = in.digits_ahead();
  int micros = in.number(1, 6);
  for (size_t i = digits; i < 6; ++i) micros *= 10;
  while (in.take("0")) {
  }
  return in.digits_ahead() == 0 ? micros : -1;
}

int take_half_of_day(Cursor& in, int hour) {
  in.take_spaces();
  const bool morning = in.take("AM") || in.take("am");
  if (!morning && !in.take("PM") && !in.take("pm")) return hour;
  return hour < 1 || hour > 12 ? -1 : hour % 12 + (morning ? 0 : 12);
}

/// Microseconds since midnight.
std::optional<int64_t> take_clock(Cursor& in) {
  const bool packed = in.digits_ahead() == 6;
  int hour = in.number(1, 2);
  const bool chinese = !packed && in.take("时");
  if (!packed && !chinese && !in.take(":")) return std::nullopt;
  const int minute = in.number(1, 2);
  if (chinese && !in.take("分")) return std::nullopt;
  int second = 0;
  int micros = 0;
  if (packed || (chinese ? in.digits_ahead() > 0 : in.take(":"))) {
    second = in.number(1, 2);
    micros = take_fraction(in);
    if (chinese && !in.take("秒")) return std::nullopt;
  }
  hour = take_half_of_day(in, hour);
  if (std::min({hour, minute, second, micros}) < 0 || hour > 23 || minute > 59 || second > 59)
    return std::nullopt;
  return ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond + micros;
}

}  // namespace

std::optional<int32_t> parse_offset(std::string_view text) {
  if (text == "Z" || text == "z" || text == "UTC" || text == "GMT") return 0;
  Cursor in{text};
  const bool west = in.take("-");
  if (!west && !in.take("+")) return std::nullopt;
  const int hours = in.number(in.digits_ahead() == 1 ? 1 : 2, 2);
  const int minutes = in.take(":") || !in.rest.empty() ? in.number(2, 2) : 0;
  const int seconds = in.take(":") ? in.number(2, 2) : 0;
  if (!in.rest.empty() || std::min({hours, minutes, seconds}) < 0 || hours > 18 || minutes > 59 ||
      seconds > 59) {
    return std::nullopt;
  }
  return (west ? -1 : 1) * ((hours * 60 + minutes) * 60 + seconds);
}

std::optional<WrittenTime> parse_time(std::string_view text, DateOrder order) {
  Cursor in{trim(text)};
  const auto day = take_day(in, order);
  // A timestamp from a typed file may lie past 9999, and must read back. In a bare date that is a typing
  // error.
  if (!day || *day > (in.rest.empty() ? kOpenDay : INT64_MAX / kMicrosPerDay - 2)) return std::nullopt;
  WrittenTime time{.micros = *day * kMicrosPerDay};
  if (in.rest.empty()) return time;
  if (!in.take_spaces() && !in.take("T")) in.take("t");
  const auto clock = take_clock(in);
  if (!clock) return std::nullopt;
  time.micros += *clock;
  time.has_time = true;
  if (in.rest.empty()) return time;
  time.offset_seconds = parse_offset(trim(in.rest));
  return time.offset_seconds ? std::optional(time) : std::nullopt;
}

std::optional<Day> parse_date(std::string_view text, DateOrder order) {
  const auto time = parse_time(text, order);
  if (!time || time->offset_seconds || time->micros % kMicrosPerDay != 0 ||
      time->micros > kOpenDay * kMicrosPerDay) {
    return std::nullopt;
  }
  return day_of_micros(time->micros);
}

bool is_zero_date(std::string_view text) {
  return (text.starts_with("0000-00-00") || text.starts_with("0000/00/00") || text == "00000000") &&
         text.find_first_not_of("0-/:. TZ") == std::string_view::npos;
}

}  // namespace zipper
