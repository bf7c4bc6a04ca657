#pragma once

#include <cstdint>
#include <string>

namespace zipper {

/// Seven bits a byte, the lowest first, as both Parquet and ORC spell a count.
inline std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

}  // namespace zipper
