#pragma once

// What the readers and writers of Parquet and ORC share.

namespace zipper {

/// The key, among a file's own metadata, of the spelling of an open end.
inline constexpr const char* kOpenEndKey = "zipper.open_end";

}  // namespace zipper
