#pragma once

#include <parquet/column_page.h>
#include <parquet/statistics.h>

#include <optional>
#include <span>
#include <vector>

#include "column/column.hpp"

namespace zipper {

/// One column of one row group, as pages that do not yet have a place in a file.
struct ParquetChunk {
  arrow::Compression::type codec = arrow::Compression::SNAPPY;
  std::optional<parquet::DictionaryPage> dictionary;  ///< Not yet compressed.
  std::vector<parquet::DataPageV1> pages;
  parquet::EncodedStatistics statistics;
};

/// Encodes a column's row groups, with only what every Parquet reader knows: plain or dictionary values in
/// pages of the first version, and Snappy.
class ParquetColumnEncoder {
 public:
  /// `decimal_bytes` is the width in the file of a decimal.
  explicit ParquetColumnEncoder(int decimal_bytes) : decimal_bytes_(decimal_bytes) {}

  /// `pieces` holds the rows of each page, and none is empty.
  ParquetChunk encode(std::span<const Column> pieces, ByteSink& scratch);

 private:
  int decimal_bytes_;
  int groups_until_dictionary_ = 0;  // A column that had too many values is not tried again at once.
};

}  // namespace zipper
