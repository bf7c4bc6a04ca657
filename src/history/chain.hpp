#pragma once

// The rows of a flat zipper table, as observations.

#include <functional>

#include "history/events.hpp"

namespace zipper {

/// Until it is chained, a flat row carries its last day in its tick: in the top bits, which packs well.
inline constexpr int kFlatEndShift = kTickBits - 22;
constexpr Instant flat_instant(Day start, Day end) {
  return instant_at(start, int64_t{end - kFirstDay + 1} << kFlatEndShift);
}
constexpr Day flat_end(Instant instant) {
  return static_cast<Day>(tick_of(instant) >> kFlatEndShift) + kFirstDay - 1;
}

/// A row that breaks its key's chain, and what repairing does to it.
struct ChainFault {
  enum Kind {
    backwards,   ///< It ends before it starts: dropped.
    duplicate,   ///< It equals `other`, which has the same start: dropped.
    superseded,  ///< `other` has the same start and a higher sequence: dropped.
    ambiguous,   ///< It differs from `other`, which has the same start and sequence: no repair.
    overlap,     ///< `other` starts before it ends: cut.
  };
  Kind kind;
  Row row;
  Row other;
};

/// Turns events of flat rows into an observation at the start of each row, and a delete after each row that
/// no other follows. It reports each fault and goes on as repaired.
Events chain(const Observations& observations, const Events& flat,
             const std::function<void(const ChainFault&)>& report);

}  // namespace zipper
