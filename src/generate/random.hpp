#pragma once

// Randomness that is a function of a row's identity, so that any rank makes any row alike.

#include <bit>
#include <cstdint>
#include <iterator>

#include "column/hash.hpp"

namespace zipper {

/// A short stream of numbers, fixed by three words. It is SplitMix64.
class Random {
 public:
  Random(uint64_t seed, uint64_t subject, uint64_t occasion)
      : state_(mix(mix(mix(seed) + subject) + occasion)) {}

  /// From 0 to `bound - 1`.
  int64_t below(int64_t bound) {
    state_ += 0x9e3779b97f4a7c15;
    return static_cast<int64_t>((static_cast<Uint128>(mix(state_)) * static_cast<uint64_t>(bound)) >> 64);
  }
  /// The same, with the first values the most common, as with real names.
  int64_t mostly_low(int64_t bound) { return below(below(bound) + 1); }
  bool chance(int percent) { return below(100) < percent; }
  const auto& pick(const auto& choices) { return choices[mostly_low(std::ssize(choices))]; }

 private:
  uint64_t state_;
};

/// A shuffle of 0 to `size - 1` that takes no memory: a Feistel network, walked until it lands in range.
class Permutation {
 public:
  Permutation(int64_t size, uint64_t seed)
      : size_(size), half_bits_((std::bit_width(size_) + 1) / 2), seed_(mix(seed)) {}

  int64_t at(int64_t position) const { return walk(position, 0, 1); }
  int64_t position_of(int64_t value) const { return walk(value, kRounds - 1, -1); }

 private:
  static constexpr int kRounds = 4;

  int64_t walk(uint64_t word, int first_round, int step) const {
    const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
    do {
      uint64_t left = word >> half_bits_, right = word & mask;
      for (int round = first_round; round >= 0 && round < kRounds; round += step) {
        const uint64_t mixed = left ^ (mix(seed_ + right * kRounds + round) & mask);
        left = right;
        right = mixed;
      }
      word = right << half_bits_ | left;
    } while (word >= size_);
    return static_cast<int64_t>(word);
  }

  uint64_t size_;
  int half_bits_;
  uint64_t seed_;
};

}  // namespace zipper
