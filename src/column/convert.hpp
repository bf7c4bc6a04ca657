#pragma once

#include "column/column.hpp"
#include "column/parse.hpp"
#include "column/parse_column.hpp"

namespace zipper {

/// The column as another type, for each value where that is exact. `string` converts to any type by parsing,
/// and any type to `string`; `binary` does so only where its bytes are UTF-8. With the column's own type it
/// returns the column.
Column convert(const Column& column, Type to, const ValueRules& rules, const OnBadValue& on_bad);

}  // namespace zipper
