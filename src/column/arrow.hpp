#pragma once

// Columns to and from the Arrow arrays that other programs use.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "column/column.hpp"

namespace arrow {
class Array;
class DataType;
class RecordBatch;
class Schema;
}  // namespace arrow

namespace zipper {

std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema);
/// Shares the column's buffers, except for booleans.
std::shared_ptr<arrow::Array> to_arrow(const Column& column);
std::shared_ptr<arrow::RecordBatch> to_arrow(std::shared_ptr<arrow::Schema> schema, const Chunk& rows);

/// The type that holds the values of an Arrow type; nothing for one that is nested or has no counterpart.
std::optional<Type> type_from_arrow(const arrow::DataType& type);

/// Told of a value that its type cannot hold. `problem` continues a sentence that began with the quoted
/// value. It may throw; otherwise the row's value is of no meaning.
using OnUnfitValue = std::function<void(size_t row, const std::string& value, const std::string& problem)>;

/// Converts a well-formed array of a type that `type_from_arrow` knows, with under 2 GiB of text. Nothing is
/// rounded. Strings are checked to be UTF-8, and decimals to fit their precision.
Column from_arrow(const arrow::Array& array, const OnUnfitValue& on_unfit);

/// The same checks, for a column that was read in some other way and whose NULLs' slots may hold anything.
Column adopt(const Column& column, const OnUnfitValue& on_unfit);

}  // namespace zipper
