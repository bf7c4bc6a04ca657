#pragma once

#include <vector>

#include "formats/output/cells.hpp"

namespace zipper {

/// Rows as lines of CSV, TSV, Hive text or JSON.
class TextEncoder {
 public:
  explicit TextEncoder(OutputPlan plan);

  /// Appends the header line, in the formats that have one.
  void encode_header(ByteSink& out) const;
  /// Throws `Exit::refused` for a value that the format cannot hold.
  void encode(const Chunk& rows, ByteSink& out);

 private:
  void encode_block(const Chunk& rows, ByteSink& out);
  void encode_quoted_row(const Chunk& rows, size_t row, ByteSink& out) const;

  OutputPlan plan_;
  std::vector<CellSpeller> spellers_;
  /// For JSON: what precedes each value, and last what ends the line.
  Column punctuation_;
};

}  // namespace zipper
