#pragma once

#include <string_view>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper {

/// The character that `option` names. Throws `Exit::usage`.
inline char parse_delimiter(std::string_view option, std::string_view text) {
  if (text == "\\t" || text == "tab") return '\t';
  if (text == "\\001" || text == "\\x01" || text == "\\u0001" || text == "^A") return '\1';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || (text[0] & 0x80) != 0) {
    fail(Exit::usage, "{} takes one ASCII character other than a quote, or \\t or \\001, not {}", option,
         quote(text));
  }
  return text[0];
}

}  // namespace zipper
