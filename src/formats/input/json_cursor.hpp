#pragma once

// The tokens of one JSON text. simdjson's DOM loses the spelling of numbers, and its On Demand interface, as
// GCC compiles it, takes three times as long over short records.

#include <algorithm>
#include <bit>
#include <string_view>

#include "column/parse_quickly.hpp"
#include "formats/input/limits.hpp"

namespace zipper {

enum class JsonFault { syntax, depth };

/// Moves through text that is followed by `kSlackBytes`. Throws a `JsonFault`.
class JsonCursor {
 public:
  explicit JsonCursor(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  const char* position() const { return at_; }
  size_t bytes_left() const { return end_ - at_; }
  std::string_view rest() const { return {at_, end_}; }
  std::string_view since(const char* begin) const { return {begin, at_}; }
  void advance(size_t bytes) { at_ += bytes; }

  /// Passes spaces, and returns the next character; zero at the end.
  [[gnu::always_inline]] char peek() {
    for (; at_ < end_; ++at_) {
      if (*at_ > ' ' || (*at_ != ' ' && *at_ != '\t' && *at_ != '\r' && *at_ != '\n')) [[likely]]
        return *at_;
    }
    return 0;
  }
  [[gnu::always_inline]] bool take(char mark) {
    const bool is_there = (*at_ == mark && at_ < end_) || peek() == mark;
    if (is_there) ++at_;
    return is_there;
  }
  [[gnu::always_inline]] void expect(char mark) {
    if (!take(mark)) throw JsonFault::syntax;
  }

  /// Calls `visit()` at the start of each member of an object (`{`) or element of an array (`[`).
  template <class Visit>
  [[gnu::always_inline]] void each(char opening, int depth, Visit visit) {
    if (depth > kMaxJsonDepth) throw JsonFault::depth;
    const char closing = opening == '{' ? '}' : ']';
    expect(opening);
    if (take(closing)) return;
    do {
      visit();
    } while (take(','));
    expect(closing);
  }

  /// Passes a string, and says whether it has escapes, which it does not check.
  [[gnu::always_inline]] bool pass_string() {
    using quickly::each_byte;
    expect('"');
    bool has_escapes = false;
    while (at_ < end_) {
      const uint64_t word = quickly::load(at_);
      // A borrow can mark later bytes too, but the first mark is right.
      const uint64_t marks = (((word ^ each_byte('"')) - each_byte(1)) |
                              ((word ^ each_byte('\\')) - each_byte(1)) | (word - each_byte(' '))) &
                             ~word & each_byte(0x80);
      if (marks == 0) {
        at_ += 8;
        continue;
      }
      at_ += std::countr_zero(marks) / 8;
      if (at_ >= end_) break;
      const char mark = *at_++;
      if (mark == '"') return has_escapes;
      if (mark != '\\') break;
      has_escapes = true;
      ++at_;
    }
    throw JsonFault::syntax;
  }

  /// Passes a number or a word, and returns it.
  [[gnu::always_inline]] std::string_view pass_literal() {
    const char* const begin = at_;
    if (bytes_left() >= 4 && std::string_view(at_, 4) == "null") {
      at_ += 4;
      return since(begin);
    }
    size_t digits = 0;
    do {
      digits = std::countr_zero(quickly::bytes_above(quickly::load(at_) ^ quickly::each_byte('0'),
                                                     quickly::each_byte(9))) /
               8;
      at_ += std::min(digits, bytes_left());
    } while (digits == 8 && at_ < end_);
    if (at_ == begin || (*at_ != ',' && *at_ != '}')) at_ = end_of_literal(begin, end_);
    return since(begin);
  }

  /// Passes any value that stands at `depth`.
  [[gnu::always_inline]] void pass_value(int depth) {
    const char first = peek();
    if (first == '"') {
      pass_string();
    } else if (first == '{' || first == '[') {
      at_ = end_of_nested(at_, end_, depth + 1);
    } else {
      pass_literal();
    }
  }

 private:
  // These take no cursor, so that the caller's stays in registers.
  static const char* end_of_literal(const char* begin, const char* end);
  static const char* end_of_nested(const char* begin, const char* end, int depth);

  const char* at_;
  const char* end_;
};

}  // namespace zipper
