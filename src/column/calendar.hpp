#pragma once

#include <cstdint>

namespace zipper {

/// Days since 1970-01-01.
using Day = int32_t;

inline constexpr Day kFirstDay = -719162;  // 0001-01-01
inline constexpr Day kOpenDay = 2932896;   // 9999-12-31, on which an open row ends.
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

constexpr Day day_of_micros(int64_t micros) {
  return static_cast<Day>(micros / kMicrosPerDay - (micros % kMicrosPerDay < 0 ? 1 : 0));
}

}  // namespace zipper
