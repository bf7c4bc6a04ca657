#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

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
  /// A stretch of UTC with one offset.
  struct Period {
    int64_t begin;
    int64_t end;
    int64_t offset;
  };
  const Period& period_at(int64_t utc_micros) const;

  const std::chrono::time_zone* zone_ = nullptr;  // Null for a fixed offset.
  mutable std::vector<Period> periods_;           // Those met so far, in order.
};

}  // namespace zipper
