#pragma once

#include <cstdint>

#include "column/buffer.hpp"

namespace zipper {

/// Keeps buffers that are held for long side by side, on huge pages where the system has them. Those are
/// quicker to fault in, and a merge that reads a little of each of a thousand buffers misses the TLB less.
class Slabs {
 public:
  /// Returns the same bytes. `held_bytes` is what the caller holds already: at most a quarter more is taken
  /// ahead of need, so that a small job stays small.
  Buffer keep(const Buffer& buffer, int64_t held_bytes);

 private:
  Buffer slab_;
  int64_t used_bytes_ = 0;
};

}  // namespace zipper
