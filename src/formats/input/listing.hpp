#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace zipper {

/// A `NAME=VALUE` directory.
struct PathValue {
  std::string name;
  std::optional<std::string> value;
};

/// Those above a file, outermost first, with Hive's escapes undone.
std::vector<PathValue> path_values(std::string_view path);

}  // namespace zipper
