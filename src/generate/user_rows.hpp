#pragma once

#include <cstdint>
#include <vector>

#include "column/builder.hpp"
#include "column/calendar.hpp"

namespace zipper {

/// What decides all the values in one row of the user table.
struct UserState {
  int64_t id = 0;
  Day created = 0;
  Day since = 0;  ///< The day of the last change, or `created`.
};

Schema user_schema();

/// Makes up the values of users' states.
class UserRows {
 public:
  UserRows(uint64_t seed, size_t expected_rows);

  void append(const UserState& state);
  Chunk finish();

 private:
  uint64_t seed_;
  std::vector<ColumnBuilder> columns_;
};

}  // namespace zipper
