#pragma once

// Chunks as bytes, for other ranks and scratch files of the same job. This is not a stored format.

#include "column/column.hpp"

namespace zipper {

/// Appends a multiple of 16 bytes.
void serialize(const Chunk& chunk, ByteSink& out);
Buffer serialize(const Chunk& chunk);

/// The result shares `bytes`, which must be 16-byte aligned and followed by `kSlackBytes`.
Chunk deserialize(const Buffer& bytes);

}  // namespace zipper
