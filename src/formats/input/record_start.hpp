#pragma once

#include "formats/input/layout.hpp"

namespace zipper {

/// Where the first record starts at or after `share.begin` in a plain file; `share.end` or more if none
/// starts within the share. A record is known to start at `known_start`.
int64_t find_record_start(const FileRange& share, Dialect dialect, int64_t known_start);

/// The end of the last whole record in a range that starts one; nothing if it holds none.
std::optional<int64_t> last_record_end(const FileRange& range, Dialect dialect);

}  // namespace zipper
