#pragma once

#include <cstdint>

#include "zipper/options.hpp"

namespace zipper::cli {

/// Roughly the bytes that these files, directories or tables would take as plain text. Never fails: what
/// cannot be read counts as nothing, and the command reports it.
int64_t text_bytes_in(const Names& paths);

}  // namespace zipper::cli
