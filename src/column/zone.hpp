#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace zipper {

/// A time zone. Times are microseconds. Lookups are cached, so converting a column is cheap.
class Zone {
 public:
  /// Takes an IANA name or a fixed offset such as `+08:00`. Throws `Exit::usage` for anything else.
  explicit Zone(std::string_view name);

  int64_t to_local(int64_t utc_micros) const;
  /// A wall-clock time that happened twice is the earlier; one that was skipped is the moment of the skip.
  int64_t to_utc(int64_t local_micros) const;

 private:
  const std::chrono::time_zone* zone_ = nullptr;  // Null for a fixed offset.
  mutable std::chrono::sys_info period_;          // The one last used.
};

}  // namespace zipper
