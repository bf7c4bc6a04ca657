#pragma once

#include <cstdint>

namespace zipper::hdf5 {

/// What a dataset holds. `boolean` is h5py's enumeration of FALSE and TRUE in one byte, and `int128` a
/// compound of `low` (uint64) and `high` (int64), as NumPy has no integer of that size.
enum class Element : uint8_t { boolean, uint8, int32, int64, uint64, float64, int128 };

constexpr int64_t bytes_of(Element element) {
  switch (element) {
    case Element::boolean:
    case Element::uint8:
      return 1;
    case Element::int32:
      return 4;
    case Element::int128:
      return 16;
    default:
      return 8;
  }
}

}  // namespace zipper::hdf5
