#pragma once

// The two streams that every stored column is made of: bytes, and integers.

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "column/buffer.hpp"

namespace zipper {

/// Encoded bytes that are being read. Running past their end throws `Exit::damaged`.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(size_t bytes) {
    expect(bytes <= rest_.size());
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(bytes);
    return taken;
  }
  template <class T>
  T take_value() {
    T value;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }
  size_t remaining_bytes() const { return rest_.size(); }
  static void expect(bool well_formed);

 private:
  std::string_view rest_;
};

enum class Redundancy {
  phrases,      ///< Text, in which runs of bytes recur.
  frequencies,  ///< Bytes of which some are more common, where looking for runs wastes time.
};

/// Compresses with zstd where that is worth decoding.
void encode_bytes(std::string_view bytes, Redundancy redundancy, ByteSink& out);
void decode_bytes(Cursor& in, std::span<char> out);

/// Stores each value's distance from the least, over their common divisor, one byte plane after another.
/// T is uint8_t, int32_t or int64_t.
template <class T>
void encode_integers(std::span<const T> values, ByteSink& out);
template <class T>
void decode_integers(Cursor& in, std::span<T> out);

}  // namespace zipper
