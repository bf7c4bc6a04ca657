#pragma once

#include <cstdint>
#include <functional>

#include "column/calendar.hpp"
#include "formats/output.hpp"

namespace zipper {

/// 2020-06-14, the date of `--day 0`.
inline constexpr Day kFirstLoadDay = 18427;

/// One kind of generated data: numbered items, each of which gives a row or a few.
struct Recipe {
  OutputLayout layout;
  int64_t items = 0;
  /// The rows of the items from `begin` to `end - 1`. They depend on nothing else.
  std::function<Chunk(int64_t begin, int64_t end)> make;
  bool makes_lines = false;  ///< The one column holds lines of JSON, which are written as they are.
};

}  // namespace zipper
