#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace zipper {

/// An environment variable; empty where it is not set.
std::string_view variable(const char* name);
std::optional<int64_t> number_variable(const char* name);

/// A size from a file of /proc, such as the line `VmHWM: 1024 kB`, whose label is `VmHWM:`.
std::optional<int64_t> listed_bytes(const std::string& path, std::string_view label);

}  // namespace zipper
