#pragma once

// Debezium's encodings of values, which only the schema in each message tells apart.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace zipper {

struct Encoding {
  enum Kind { plain, days, instant, time_of_day, decimal, scaled_decimal, bytes };
  Kind kind = plain;
  int digits = 0;  ///< Of a second in times, and after the point in a `decimal`.
};

/// The encoding of each member of a row that has one. `schema` must be followed by `kSlackBytes`. Throws
/// `BadRecord`.
std::map<std::string, Encoding> read_debezium_schema(std::string_view schema);

/// The value as a dump would spell it; nothing if `text` is not in that encoding. `text` must be followed by
/// `kSlackBytes`.
std::optional<std::string> decode_debezium(std::string_view text, Encoding encoding);

/// What Debezium writes for a large value that the database did not log.
bool is_unavailable_value(std::string_view text);

}  // namespace zipper
