#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/fail.hpp"
#include "column/utf8.hpp"
#include "formats/input/json_reader.hpp"
#include "formats/input/records.hpp"

namespace zipper {

/// A copy with exactly the slack that parsers may read, so that the sanitizer sees any more. The slack is
/// filled with a character that would change the result if it were looked at.
class PaddedText {
 public:
  PaddedText(std::string_view text, char filler) : bytes_(text.size() + kSlackBytes, filler) {
    text.copy(bytes_.data(), text.size());
  }
  std::string_view view() const { return {bytes_.data(), bytes_.size() - kSlackBytes}; }

 private:
  std::vector<char> bytes_;
};

/// Parses all of `text`, which ends with a line end, into `string` columns, and checks what every parser
/// promises.
inline void parse_all(RecordParser& parser, std::string_view text, size_t columns, bool is_log) {
  const ValueRules rules;
  for (size_t begin = 0; begin < text.size();) {
    Records records;
    const size_t parsed =
        parser.parse({text.substr(begin), Origin(begin), text.size() - begin, true}, records);
    ensure(std::ranges::is_sorted(records.origins) &&
           records.events.size() == (is_log ? records.origins.size() : 0));
    std::vector<std::string_view> texts(records.origins.size());
    for (size_t column = 0; column < columns; ++column) {
      parser.texts(column, texts);
      ensure(std::ranges::all_of(texts, is_utf8));
      ColumnParser(Kind::string, rules).append(texts, {});
    }
    if (std::ranges::any_of(records.flaws, &Flaw::fatal)) return;
    ensure(parsed > 0);
    begin += parsed;
  }
}

}  // namespace zipper
