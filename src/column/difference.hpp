#pragma once

#include <vector>

#include "column/column.hpp"

namespace zipper {

/// The new rows of each key whose rows differ, in order of hash. A key with no new row gets one that holds
/// only the key, and a last, boolean column marks those. Both chunks have hashes first, which neither the
/// result nor the indexes in `key` count.
Chunk differing_keys(const Chunk& old_rows, const Chunk& new_rows, std::vector<size_t> key);

}  // namespace zipper
