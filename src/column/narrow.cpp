#include "column/narrow.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/vectorize.hpp"

namespace zipper {
namespace {

/// Divides by multiplying, which is exact for multiples and gives a huge result for anything else.
class ExactDivisor {
 public:
  explicit ExactDivisor(uint64_t divisor) : shift_(std::countr_zero(divisor)), inverse_(divisor >> shift_) {
    for (int step = 0; step < 5; ++step) inverse_ *= 2 - (divisor >> shift_) * inverse_;
  }
  uint64_t divide(uint64_t value) const { return std::rotr(value * inverse_, shift_); }

 private:
  int shift_;
  uint64_t inverse_;
};

template <class T>
ZIPPER_VECTORIZED std::pair<T, T> bounds_of(std::span<const T> values) {
  T least = values[0];
  T most = values[0];
  for (const T value : values) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  return {least, most};
}

/// Returns the largest quotient.
template <class T, class U>
ZIPPER_VECTORIZED uint64_t divide_all(std::span<const T> values, U least, uint64_t divisor,
                                      U* __restrict out) {
  const ExactDivisor exact(divisor);
  uint64_t largest = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t quotient = exact.divide(static_cast<U>(static_cast<U>(values[i]) - least));
    out[i] = static_cast<U>(quotient);
    largest = std::max(largest, quotient);
  }
  return largest;
}

}  // namespace

template <class T>
Narrowing narrow(std::span<const T> values, std::make_unsigned_t<T>* quotients) {
  using U = std::make_unsigned_t<T>;
  const auto [least, most] = values.empty() ? std::pair<T, T>() : bounds_of(values);
  const auto base = static_cast<U>(least);
  if (least == most) return {.least = base};
  const auto distance = [&](T value) -> uint64_t { return static_cast<U>(static_cast<U>(value) - base); };
  // Times are often whole seconds or days. A sample suggests the divisor, and dividing all confirms it.
  uint64_t divisor = distance(most);
  const auto refine = [&](size_t step) {
    for (size_t i = 0; i < values.size() && divisor > 1; i += step)
      divisor = std::gcd(divisor, distance(values[i]));
  };
  refine(values.size() / 32 + 1);
  while (divide_all(values, base, divisor, quotients) != distance(most) / divisor) refine(1);
  return {base, divisor, static_cast<int>(std::bit_width(distance(most) / divisor) + 7) / 8};
}

template Narrowing narrow(std::span<const uint8_t>, uint8_t*);
template Narrowing narrow(std::span<const int32_t>, uint32_t*);
template Narrowing narrow(std::span<const int64_t>, uint64_t*);

}  // namespace zipper
