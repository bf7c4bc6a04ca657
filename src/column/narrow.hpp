#pragma once

// Integers as their distance from the least of them, over their common divisor.

#include <cstdint>
#include <span>
#include <type_traits>

namespace zipper {

/// Each value is `least + quotient * divisor`, in unsigned arithmetic.
struct Narrowing {
  uint64_t least = 0;
  uint64_t divisor = 0;
  int bytes = 0;  ///< Of the largest quotient. Zero where all values are equal.
};

/// Writes a quotient for each value, unless all are equal. T is uint8_t, int32_t or int64_t.
template <class T>
Narrowing narrow(std::span<const T> values, std::make_unsigned_t<T>* quotients);

}  // namespace zipper
