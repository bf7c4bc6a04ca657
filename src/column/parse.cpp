#include "column/parse.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace zipper {
namespace {

/// A number as it was written: WHOLE.FRACTION times ten to the `exponent`.
struct WrittenNumber {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int64_t exponent = 0;

  /// The digits from the first to the last that is not zero.
  std::string significant_digits() const {
    std::string digits = std::string(whole).append(fraction);
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits.erase(0, digits.find_first_not_of('0'));
  }
};

std::string_view take_digits(std::string_view& text) {
  const auto count = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin();
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// True for a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::optional<WrittenNumber> split_number(std::string_view text, char point) {
  WrittenNumber number{.negative = take_sign(text), .whole = take_digits(text)};
  if (text.starts_with(point)) {
    text.remove_prefix(1);
    number.fraction = take_digits(text);
  }
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool negative = take_sign(text);
    const std::string_view digits = take_digits(text);
    int32_t size = 0;
    if (std::from_chars(digits.begin(), digits.end(), size).ec != std::errc()) return std::nullopt;
    number.exponent = negative ? -size : size;
  }
  return text.empty() ? std::optional(number) : std::nullopt;
}

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, [](char a, char b) { return (a | 0x20) == b; });
}

/// Whether printing `value`, either briefly or with as many digits, gives `digits` again.
bool gives_back(double value, const std::string& digits) {
  std::array<char, 800> printed;  // No float64 has more than 767 significant digits.
  const auto matches = [&](std::to_chars_result end) {
    return end.ec == std::errc() &&
           split_number({printed.data(), end.ptr}, '.')->significant_digits() == digits;
  };
  constexpr auto kStyle = std::chars_format::scientific;
  return matches(std::to_chars(printed.begin(), printed.end(), value, kStyle)) ||
         matches(std::to_chars(printed.begin(), printed.end(), value, kStyle,
                               static_cast<int>(digits.size()) - 1));
}

}  // namespace

std::optional<int64_t> parse_canonical_integer(std::string_view text) {
  if (text.starts_with("-0") || (text.starts_with('0') && text.size() > 1)) return std::nullopt;
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<int64_t> parse_integer(std::string_view text, char point) {
  if (const size_t at = text.find(point); at != std::string_view::npos) {
    if (text.find_first_not_of('0', at + 1) != std::string_view::npos) return std::nullopt;
    text = text.substr(0, at);
  }
  return text == "-0" ? 0 : parse_canonical_integer(text);
}

std::optional<Int128> parse_decimal(std::string_view text, Type type, char point) {
  const auto number = split_number(text, point);
  if (!number) return std::nullopt;
  // The power of ten, in the unscaled value, of the digit at hand.
  int64_t power = std::ssize(number->whole) + number->exponent + type.scale;
  Int128 value = 0;
  for (const std::string_view part : {number->whole, number->fraction}) {
    for (const char digit : part) {
      --power;
      if (digit != '0' && (power < 0 || power >= type.precision)) return std::nullopt;
      if (power >= 0) value = value * 10 + (digit - '0');
    }
  }
  for (; power > 0 && value != 0; --power) value *= 10;
  return number->negative ? -value : value;
}

std::optional<double> parse_float(std::string_view text, char point) {
  const auto number = split_number(text, point);
  const double sign = take_sign(text) ? -1 : 1;
  if (!number) {
    if (is_word(text, "nan")) return std::numeric_limits<double>::quiet_NaN();
    if (is_word(text, "inf") || is_word(text, "infinity"))
      return sign * std::numeric_limits<double>::infinity();
    return std::nullopt;
  }
  std::string with_point;
  if (point != '.') {
    with_point = text;
    std::ranges::replace(with_point, point, '.');
    text = with_point;
  }
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) return std::nullopt;
  const bool always_kept =
      number->whole.size() + number->fraction.size() <= std::numeric_limits<double>::digits10;
  if (!always_kept && !gives_back(value, number->significant_digits())) return std::nullopt;
  return sign * value;
}

bool is_number(std::string_view text, char point) { return split_number(text, point).has_value(); }

std::optional<bool> parse_bool(std::string_view text) {
  if (text == "1" || is_word(text, "true")) return true;
  if (text == "0" || is_word(text, "false")) return false;
  return std::nullopt;
}

std::optional<std::string> parse_binary(std::string_view text) {
  std::string bytes;
  for (size_t at = 0; (at = text.find('\\')) != std::string_view::npos; text.remove_prefix(at + 4)) {
    const std::string_view escape = text.substr(at, 4);
    uint8_t byte = 0;
    if (escape.size() < 4 || escape[1] != 'x' ||
        std::from_chars(escape.begin() + 2, escape.end(), byte, 16).ptr != escape.end()) {
      return std::nullopt;
    }
    bytes.append(text.substr(0, at)).push_back(static_cast<char>(byte));
  }
  return bytes.append(text);
}

}  // namespace zipper
