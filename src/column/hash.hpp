#pragma once

// The hash of a key. It is part of the stored format: changing it makes every table unreadable.

#include <cstdint>
#include <span>
#include <string_view>

#include "column/column.hpp"

namespace zipper {

using Hash = uint64_t;

/// The finaliser of SplitMix64. No two integers have the same result.
constexpr Hash mix(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

/// XXH3, which also serves as the checksum of stored bytes.
uint64_t hash_bytes(std::string_view bytes);

/// An `int64` column of each row's `Hash`. An integer hashes alike whatever its width.
Column hash_keys(const Chunk& keys);

/// True where rows with equal hashes are sure to have equal keys: one integer or date column.
bool hash_is_exact(std::span<const Type> key);

/// The hashes from `first` to `last`, both included.
struct HashRange {
  Hash first = 0;
  Hash last = UINT64_MAX;
};

inline double width_of(HashRange range) { return static_cast<double>(range.last - range.first) + 1; }

/// A chunk that is exchanged or sorted keeps its hashes in its first column.
inline std::span<const Hash> hashes_of(const Chunk& chunk) { return chunk[0].values<Hash>(); }

}  // namespace zipper
