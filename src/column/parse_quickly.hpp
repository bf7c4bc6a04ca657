#pragma once

// The commonest spellings, eight bytes at a time. Each function may read eight bytes past its text, and
// returns false for whatever it leaves to `parse.hpp`.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "column/calendar.hpp"

namespace zipper::quickly {

static_assert(std::endian::native == std::endian::little);

inline uint64_t load(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

constexpr uint64_t each_byte(uint8_t byte) { return uint64_t{0x0101010101010101} * byte; }

/// Zero if no byte of `word` is above the same byte of `limits`, which are below 128.
constexpr uint64_t bytes_above(uint64_t word, uint64_t limits) {
  return ((word + (each_byte(0x7f) - limits)) | word) & each_byte(0x80);
}

/// Each byte becomes the two-digit number that starts there.
constexpr uint64_t digit_pairs(uint64_t digits) { return digits * 10 + (digits >> 8); }
constexpr uint32_t byte_at(uint64_t word, int index) { return (word >> (8 * index)) & 0xff; }

/// One to eight digits.
[[gnu::always_inline]] inline bool digits(const char* text, size_t count, uint64_t& value) {
  const uint64_t word = (load(text) ^ each_byte('0')) << (64 - 8 * count);
  const uint64_t pairs = digit_pairs(word) & 0x00ff00ff00ff00ff;
  const uint64_t fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
  value = (fours * 10'000 + (fours >> 32)) & 0xffffffff;
  return bytes_above(word, each_byte(9)) == 0;
}

/// Up to 16 digits, with no leading zero.
[[gnu::always_inline]] inline bool integer(std::string_view text, int64_t& value) {
  const size_t sign = *text.data() == '-' ? 1 : 0;
  const char* first = text.data() + sign;
  const size_t count = text.size() - sign;
  if (count - 1 >= 16 || ((*first == '0') & (count > 1))) return false;
  uint64_t high = 0;
  uint64_t low = 0;
  if (count <= 8 ? !digits(first, count, low)
                 : !digits(first, count - 8, high) || !digits(first + count - 8, 8, low)) {
    return false;
  }
  const auto size = static_cast<int64_t>(high * 100'000'000 + low);
  value = sign != 0 ? -size : size;
  return true;
}

/// The first ten bytes as `YYYY-MM-DD`, but for 29 February.
[[gnu::always_inline]] inline bool day_at(std::string_view text, Day& day) {
  static constexpr std::array<uint8_t, 13> kLength = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  static constexpr std::array<uint16_t, 13> kSinceMarch = {0,   306, 337, 0,   31,  61, 92,
                                                           122, 153, 184, 214, 245, 275};
  const uint64_t front = load(&text[0]) ^ load("0000-00-");
  const uint64_t back = load(&text[2]) ^ load("00-00-00");
  if ((bytes_above(front, load("\t\t\t\t\0\t\t\0")) | bytes_above(back, each_byte(9))) != 0) return false;
  const uint32_t year = byte_at(digit_pairs(front), 0) * 100 + byte_at(digit_pairs(front), 2);
  const uint32_t month = byte_at(digit_pairs(front), 5);
  const uint32_t of_month = byte_at(digit_pairs(back), 6);
  if (year == 0 || month > 12 || of_month - 1 >= kLength[month]) return false;
  const uint32_t years = year - (month <= 2 ? 1 : 0);  // Counted from March, so that a leap day comes last.
  constexpr Day kDaysToEpoch = 719'469;
  day =
      static_cast<Day>(years * 365 + years / 4 - years / 100 + years / 400 + kSinceMarch[month] + of_month) -
      kDaysToEpoch;
  return true;
}

inline bool date(std::string_view text, Day& day) { return text.size() == 10 && day_at(text, day); }

/// `YYYY-MM-DD HH:MM:SS` with a space or `T`, and up to six digits of fraction.
[[gnu::always_inline]] inline bool timestamp(std::string_view text, int64_t& micros) {
  static constexpr std::array<uint32_t, 7> kMicrosPerUnit = {0, 100'000, 10'000, 1'000, 100, 10, 1};
  Day day = 0;
  if (text.size() < 19 || (text[10] != ' ' && text[10] != 'T') || !day_at(text, day)) return false;
  const uint64_t clock = load(text.data() + 11) ^ load("00:00:00");
  const uint64_t pairs = digit_pairs(clock);
  if (bytes_above(clock, load("\2\t\0\5\t\0\5\t")) != 0 || byte_at(pairs, 0) > 23) return false;
  micros = day * kMicrosPerDay +
           (byte_at(pairs, 0) * 3600 + byte_at(pairs, 3) * 60 + byte_at(pairs, 6)) * kMicrosPerSecond;
  if (text.size() == 19) return true;
  const size_t count = text.size() - 20;
  uint64_t fraction = 0;
  if (text[19] != '.' || count - 1 >= 6 || !digits(text.data() + 20, count, fraction)) return false;
  micros += static_cast<int64_t>(fraction * kMicrosPerUnit[count]);
  return true;
}

/// Up to eight digits, a point, and exactly `scale` more, where that is from one to eight.
inline bool decimal(std::string_view text, char point, int precision, int scale, int64_t& unscaled) {
  static constexpr std::array<uint32_t, 9> kPowers = {1,       10,        100,        1'000,      10'000,
                                                      100'000, 1'000'000, 10'000'000, 100'000'000};
  const int sign = *text.data() == '-' ? 1 : 0;
  const auto count = std::ssize(text) - sign - 1 - scale;
  if (scale < 1 || scale > 8 || count < 1 || count > std::min(8, precision - scale) ||
      text[sign + count] != point)
    return false;
  uint64_t whole = 0;
  uint64_t fraction = 0;
  if (!digits(text.data() + sign, count, whole) || !digits(text.data() + sign + count + 1, scale, fraction))
    return false;
  const auto size = static_cast<int64_t>(whole * kPowers[scale] + fraction);
  unscaled = sign != 0 ? -size : size;
  return true;
}

}  // namespace zipper::quickly
