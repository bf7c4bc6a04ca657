#include "formats/input/records.hpp"

#include <format>

#include "base/text.hpp"
#include "formats/input/limits.hpp"

namespace zipper {

Flaw bad_value(Origin origin, std::string column, std::optional<std::string_view> value,
               std::string_view problem) {
  return {origin, std::move(column), std::format("{} {}", value ? quote(*value) : "NULL", problem)};
}

Flaw invalid_text(Origin origin, std::string column, std::string_view text) {
  return bad_value(origin, std::move(column), text,
                   "is not valid text; name the file's encoding with --encoding, such as gbk or cp1252");
}

Flaw oversized_field(Origin origin, std::string column) {
  return {origin, std::move(column), "the field is longer than the limit of " + size_text(kMaxFieldBytes),
          true};
}

Flaw oversized_row(Origin origin) {
  return {origin, {}, "the row is longer than the limit of " + size_text(kMaxRowBytes), true};
}

}  // namespace zipper
