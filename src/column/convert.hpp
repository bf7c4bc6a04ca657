#pragma once

#include <functional>
#include <string>

#include "column/column.hpp"
#include "column/parse.hpp"

namespace zipper {

/// Told of each value that does not convert, in row order. `problem` continues a sentence that began with the
/// quoted value, and ends with the remedy: "is not an int64; ...". It may throw; otherwise the row is NULL.
using OnBadValue = std::function<void(Row row, const std::string& problem)>;

/// The column as another type, for each value where that is exact. Any type converts to `string`, and
/// `string` converts to any type by parsing. With the column's own type it returns the column.
Column convert(const Column& column, Type to, const ValueRules& rules, const OnBadValue& on_bad);

}  // namespace zipper
