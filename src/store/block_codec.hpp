#pragma once

// A block is some thousands of rows, encoded so that each column can be decoded alone.

#include <string_view>
#include <vector>

#include "column/column.hpp"

namespace zipper {

/// Appends all columns but the first, which holds sorted hashes.
void encode_block(const Chunk& rows, ByteSink& out);

/// Decodes columns of a block whose bytes outlive it. Malformed bytes throw `Exit::damaged`.
class BlockDecoder {
 public:
  BlockDecoder(std::string_view block, size_t rows, size_t columns);

  /// `index` does not count the hashes.
  Column column(size_t index, Type type) const;

 private:
  size_t rows_;
  std::vector<std::string_view> columns_;
};

}  // namespace zipper
