#pragma once

// The names in a flat HDF5 file. docs/output.md describes the layout.

#include <string>

namespace zipper::flat {

inline constexpr int64_t kVersion = 1;

inline constexpr const char* kVersionAttribute = "format_version";
inline constexpr const char* kColumnsAttribute = "columns";
inline constexpr const char* kOpenEndAttribute = "open_end";
inline constexpr const char* kValidGroup = "/_valid";

inline constexpr const char* kDateUnits = "days since 1970-01-01";
inline constexpr const char* kTimestampUnits = "microseconds since 1970-01-01";

/// `/NAME`, with what HDF5 or the layout would take for something else spelled `%XX`.
inline std::string path_of(const std::string& column) {
  if (column == ".") return "/%2E";
  if (column == "_valid") return "/%5Fvalid";
  std::string path = "/";
  for (const char c : column) path += c == '/' ? "%2F" : std::string(1, c);
  return path;
}

}  // namespace zipper::flat
