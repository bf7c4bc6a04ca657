#pragma once

#include <string_view>

namespace zipper {

/// How the name of a `NAME=VALUE` directory spells NULL.
inline constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

}  // namespace zipper
