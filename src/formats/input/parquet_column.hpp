#pragma once

#include <functional>

#include "column/arrow.hpp"

namespace parquet::arrow {
class FileReader;
}

namespace zipper {

/// Gives the next rows of one column. Throws the library's exceptions for a damaged file.
using ParquetColumnReader = std::function<Column(int64_t rows, const OnUnfitValue& on_unfit)>;

/// For a column of a file that has one row group, and whose type `type_from_arrow` knows. `file` must outlive
/// the result.
ParquetColumnReader read_parquet_column(parquet::arrow::FileReader& file, int column);

}  // namespace zipper
