#include "column/parse_column.hpp"

#include <format>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/parse_quickly.hpp"

namespace zipper {
namespace {

char point_of(const ValueRules& rules) { return rules.decimal_comma ? ',' : '.'; }

bool is_time(Type type) { return type.kind == Kind::date || type.kind == Kind::timestamp; }

std::optional<int64_t> wall_clock(std::string_view text, const ValueRules& rules) {
  const auto time = parse_time(text, rules.date_order);
  if (!time || (time->offset_seconds && !rules.zone)) return std::nullopt;
  if (!time->offset_seconds) return time->micros;
  const int64_t micros = rules.zone->to_local(time->micros - *time->offset_seconds * kMicrosPerSecond);
  const Day day = day_of_micros(micros);
  return day >= kFirstDay && day <= kOpenDay ? std::optional(micros) : std::nullopt;
}

std::optional<Day> whole_day(std::optional<int64_t> micros) {
  if (!micros || *micros % kMicrosPerDay != 0 || *micros > kOpenDay * kMicrosPerDay) return std::nullopt;
  return day_of_micros(*micros);
}

std::optional<int32_t> narrowed(std::optional<int64_t> value) {
  return value && std::in_range<int32_t>(*value) ? std::optional<int32_t>(*value) : std::nullopt;
}

std::string a_type(Type type) { return (type.is_integer() ? "an " : "a ") + type_name(type); }

std::string retype(std::string_view why) {
  return std::format(
      "{}; correct it, or give the column another type with --type, alter --type or the job file", why);
}

std::string explain_bad_time(std::string_view text, Type type, const ValueRules& rules) {
  if (is_zero_date(text)) return "is MySQL's zero date; to read it as NULL, give --zero-dates null";
  if (const auto time = parse_time(text, rules.date_order)) {
    if (time->offset_seconds && !rules.zone)
      return "has an offset from UTC; name the table's zone with --timezone";
    const auto micros = wall_clock(text, rules);
    return retype(micros && day_of_micros(*micros) <= kOpenDay ? "has a time of day, which a date would lose"
                                                               : "falls outside the years 1 to 9999");
  }
  if (parse_time(text, DateOrder::dmy) || parse_time(text, DateOrder::mdy)) {
    return rules.date_order == DateOrder::ymd
               ? "does not start with the year; give --date-order dmy or --date-order mdy"
               : "is not a date in the order that --date-order gives";
  }
  if (is_number(text))
    return retype("is a number, such as a spreadsheet's count of days, not a date such as 2020-06-14");
  const size_t point = text.rfind('.');
  if (point != std::string_view::npos && text.size() > point + 7 && parse_time(text.substr(0, point + 7))) {
    return retype("is finer than the microseconds of a timestamp");
  }
  return retype(
      std::format("is not {} such as 2020-06-14{}", a_type(type), type == Kind::date ? "" : " 08:30:00"));
}

std::string explain_bad_number(std::string_view text, Type type, const ValueRules& rules) {
  if (is_number(text, point_of(rules))) {
    const bool padded =
        text.starts_with('+') || (text.size() > 1 && text[0] == '0' && text[1] != point_of(rules));
    if (type.is_integer() && padded)
      return retype(std::format("would lose its first character as {}", a_type(type)));
    return retype(std::format("does not fit {} exactly", a_type(type)));
  }
  if (rules.decimal_comma && text.find('.') != std::string_view::npos) {
    return "has a point, though --decimal-comma is given; write numbers without thousands separators";
  }
  if (is_number(text, ',')) {
    return "has a comma; give --decimal-comma if that marks the fraction, else write numbers without "
           "thousands "
           "separators";
  }
  if (text.ends_with('=') && text.size() % 4 == 0) {
    return "looks like base64; for Debezium set schemas.enable=true, or decimal.handling.mode=string";
  }
  return retype("is not " + a_type(type));
}

}  // namespace

std::string explain_bad_value(std::string_view text, Type type, const ValueRules& rules) {
  if (type == Kind::binary) return retype("has a backslash that does not start \\xHH, as it must in binary");
  if (type == Kind::boolean) return retype("is not a bool: true, false, 1 or 0");
  if (has_name(std::vector<std::string>{"null", "na", "n/a", "none"}, text))
    return std::format(
        "is not {}; if it stands for NULL, say so with --null, or change the type with --type or alter "
        "--type",
        a_type(type));
  return is_time(type) ? explain_bad_time(trim(text), type, rules)
                       : explain_bad_number(trim(text), type, rules);
}

void ColumnParser::append_strings(std::span<const std::string_view> texts, uint8_t* valid) {
  size_t bytes = 0;
  for (const std::string_view text : texts) bytes += text.size();
  ensure(values_.size() + bytes <= INT32_MAX);
  values_.reserve(bytes);
  char* const out = values_.data();
  size_t end = values_.size();
  auto* ends = reinterpret_cast<int32_t*>(offsets_.reserve(texts.size() * sizeof(int32_t)));
  for (const std::string_view text : texts) {
    copy_with_slack(out + end, text.data(), text.size());
    end += text.size();
    *ends++ = static_cast<int32_t>(end);
    *valid++ = is_null_text(text) ? 0 : 1;
  }
  values_.advance(bytes);
  offsets_.advance(texts.size() * sizeof(int32_t));
}

void ColumnParser::append_binaries(std::span<const std::string_view> texts, uint8_t* valid,
                                   const OnBadValue& on_bad) {
  for (Row row = 0; row < texts.size(); ++row) {
    const auto bytes = parse_binary(texts[row]);
    if (bytes) {
      values_.append(*bytes);
    } else {
      on_bad(row, explain_bad_value(texts[row], type_, *rules_));
    }
    valid[row] = bytes && !is_null_text(texts[row]) ? 1 : 0;
    offsets_.append_value(static_cast<int32_t>(values_.size()));
  }
}

template <class T, class Quick, class Thorough>
void ColumnParser::append_values(std::span<const std::string_view> texts, uint8_t* valid,
                                 const OnBadValue& on_bad, Quick quick, Thorough thorough) {
  const auto unusual = [&](Row row) __attribute__((noinline)) -> std::optional<T> {
    const std::string_view text = trim(texts[row]);
    if (text.empty()) return std::nullopt;
    if (std::optional<T> value = thorough(text)) return value;
    if (!rules_->zero_dates_are_null || !is_time(type_) || !is_zero_date(text)) {
      on_bad(row, explain_bad_value(text, type_, *rules_));
    }
    return std::nullopt;
  };
  T* const out = reinterpret_cast<T*>(values_.reserve(texts.size() * sizeof(T)));
  for (Row row = 0; row < texts.size(); ++row) {
    T value{};
    bool present = !texts[row].empty();
    if (present && !quick(texts[row], value)) [[unlikely]] {
      const std::optional<T> found = unusual(row);
      present = found.has_value();
      value = found.value_or(T{});
    }
    out[row] = value;
    valid[row] = present ? 1 : 0;
  }
  values_.advance(texts.size() * sizeof(T));
}

void ColumnParser::append(std::span<const std::string_view> texts, const OnBadValue& on_bad) {
  using Text = std::string_view;
  auto* const valid = reinterpret_cast<uint8_t*>(valid_.reserve(texts.size()));
  valid_.advance(texts.size());
  if (type_.is_bytes() && offsets_.size() == 0) offsets_.append_value(int32_t{0});
  const char point = point_of(*rules_);
  const auto never = [](Text, auto&) { return false; };
  const auto small_integer = [](Text text, int32_t& value) {
    int64_t wide = 0;
    const bool fits = quickly::integer(text, wide) && std::in_range<int32_t>(wide);
    value = static_cast<int32_t>(wide);
    return fits;
  };
  const auto small_decimal = [point, type = type_](Text text, Int128& value) {
    int64_t unscaled = 0;
    const bool fits = quickly::decimal(text, point, type.precision, type.scale, unscaled);
    value = unscaled;
    return fits;
  };
  switch (type_.kind) {
    case Kind::string:
      return append_strings(texts, valid);
    case Kind::binary:
      return append_binaries(texts, valid, on_bad);
    case Kind::boolean:
      return append_values<uint8_t>(texts, valid, on_bad, never, parse_bool);
    case Kind::int32:
      return append_values<int32_t>(texts, valid, on_bad, small_integer,
                                    [&](Text text) { return narrowed(parse_integer(text, point)); });
    case Kind::int64:
      return append_values<int64_t>(
          texts, valid, on_bad, [](Text text, int64_t& value) { return quickly::integer(text, value); },
          [&](Text text) { return parse_integer(text, point); });
    case Kind::float64:
      return append_values<double>(texts, valid, on_bad, never,
                                   [&](Text text) { return parse_float(text, point); });
    case Kind::decimal:
      return append_values<Int128>(texts, valid, on_bad, small_decimal,
                                   [&](Text text) { return parse_decimal(text, type_, point); });
    case Kind::date:
      return append_values<Day>(
          texts, valid, on_bad, [](Text text, Day& day) { return quickly::date(text, day); },
          [&](Text text) { return whole_day(wall_clock(text, *rules_)); });
    case Kind::timestamp:
      return append_values<int64_t>(
          texts, valid, on_bad, [](Text text, int64_t& micros) { return quickly::timestamp(text, micros); },
          [&](Text text) { return wall_clock(text, *rules_); });
  }
}

void ColumnParser::expect(double factor) {
  for (ByteSink* sink : {&values_, &offsets_, &valid_}) {
    if (factor > 1 && sink->size() > 0) sink->reserve(static_cast<size_t>(sink->size() * (factor - 1)));
  }
}

Column ColumnParser::finish() {
  const size_t rows = valid_.size();
  if (rows == 0) return Column::nulls(type_, 0);
  Buffer validity = pack_validity({reinterpret_cast<const uint8_t*>(valid_.data()), rows});
  valid_.truncate(0);
  return {type_, rows, std::move(validity), values_.finish(), type_.is_bytes() ? offsets_.finish() : nullptr};
}

}  // namespace zipper
