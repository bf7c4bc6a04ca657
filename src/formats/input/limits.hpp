#pragma once

// Input past these limits is refused, even under `--rejects`.

#include <cstddef>

namespace zipper {

inline constexpr size_t kMaxFieldBytes = 16 << 20;
inline constexpr size_t kMaxRowBytes = 32 << 20;
inline constexpr size_t kMaxColumns = 4096;
inline constexpr int kMaxJsonDepth = 256;

/// An `Origin` is a file's index above this many bits of byte position or row number.
inline constexpr int kPlaceBits = 43;
inline constexpr size_t kMaxFiles = size_t{1} << (63 - kPlaceBits);

}  // namespace zipper
