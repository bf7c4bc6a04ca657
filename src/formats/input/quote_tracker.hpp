#pragma once

// Which delimiters and line ends are real, 64 bytes at a time.

#include <cstdint>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "formats/input/layout.hpp"

namespace zipper {

inline constexpr size_t kScanBytes = 64;

/// A bit for each of 64 bytes that equals `byte`.
inline uint64_t bytes_equal(const char* bytes, char byte) {
  uint64_t bits = 0;
#if defined(__SSE2__)
  for (size_t at = 0; at < kScanBytes; at += 16) {
    const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + at));
    bits |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_set1_epi8(byte)))) << at;
  }
#else
  for (size_t at = 0; at < kScanBytes; at += 8) {
    constexpr uint64_t kLowBits = 0x7f7f7f7f7f7f7f7f;
    uint64_t word = 0;
    __builtin_memcpy(&word, bytes + at, 8);
    word ^= uint64_t{0x0101010101010101} * static_cast<uint8_t>(byte);
    const uint64_t zero_bytes = ~(((word & kLowBits) + kLowBits) | word | kLowBits);
    bits |= (((zero_bytes >> 7) * 0x0102040810204080) >> 56) << at;
  }
#endif
  return bits;
}

/// The state between two bytes of delimited text. A quote opens only at the start of a field or straight
/// after a closing quote, which is how a doubled quote stays inside. Any other quote is an ordinary
/// character: `5" disk`.
struct QuoteTracker {
  bool inside = false;
  bool may_open = true;
  bool just_closed = false;

  /// A bit for each byte.
  struct Marks {
    uint64_t separators = 0;  ///< Delimiters and line ends outside quotes.
    uint64_t newlines = 0;    ///< The line ends among them.
    uint64_t quotes = 0;      ///< Those that open or close.
    uint64_t doubled = 0;     ///< The second of two quotes that stand for one.
    uint64_t trailing = 0;    ///< Anything else that follows a closing quote.
  };

  /// Passes 1 to 64 bytes, and may read all 64.
  Marks pass(const char* bytes, size_t count, Dialect dialect) {
    const uint64_t counted = ~uint64_t{0} >> (kScanBytes - count);
    const uint64_t last = uint64_t{1} << (count - 1);
    Marks marks{.newlines = bytes_equal(bytes, dialect.newline) & counted};
    marks.separators = marks.newlines | (bytes_equal(bytes, dialect.delimiter) & counted);
    if (dialect.quoted) marks.quotes = bytes_equal(bytes, '"') & counted;
    const uint64_t gaps = marks.separators | (dialect.padded ? bytes_equal(bytes, ' ') : 0);
    if (marks.quotes == 0 && !inside && !just_closed) {
      may_open = (gaps & last) != 0;
      return marks;
    }
    const uint64_t within = drop_stray_quotes(marks.quotes, gaps);
    const uint64_t closers = marks.quotes & ~within;
    const uint64_t after_closers = (closers << 1 | (just_closed ? 1 : 0)) & counted;
    marks.separators &= ~within;
    marks.newlines &= ~within;
    marks.doubled = after_closers & marks.quotes;
    marks.trailing = after_closers & ~(marks.quotes | marks.separators);
    inside = (within & last) != 0;
    just_closed = (closers & last) != 0;
    may_open = (((gaps & ~within) | closers) & last) != 0;
    return marks;
  }

  bool operator==(const QuoteTracker&) const = default;

 private:
  /// Returns the bytes from each opening quote up to its closing one.
  uint64_t drop_stray_quotes(uint64_t& quotes, uint64_t gaps) const {
    while (true) {
      uint64_t within = quotes;
      for (int shift = 1; shift < 64; shift *= 2) within ^= within << shift;
      if (inside) within = ~within;
      const uint64_t starts = (gaps | (quotes & ~within)) << 1 | (may_open ? 1 : 0);
      const uint64_t strays = quotes & within & ~starts;
      if (strays == 0) return within;
      quotes ^= strays & -strays;  // Only the first is certain: it has turned all the rest inside out.
    }
  }
};

}  // namespace zipper
