#pragma once

// Merging the pieces that `pack` made. They must have the same types, be 8-byte aligned and be followed by
// `kSlackBytes`; and there must be at least one.

#include <vector>

#include "column/sorted_run.hpp"

namespace zipper {

/// All rows, in order of hash.
Chunk unpack(std::vector<Buffer> pieces);

/// The same as one run, which is unpacked in blocks of about `block_bytes`.
SortedRun unpack_in_blocks(std::vector<Buffer> pieces, int64_t block_bytes);

}  // namespace zipper
