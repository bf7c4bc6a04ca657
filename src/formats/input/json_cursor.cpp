#include "formats/input/json_cursor.hpp"

#include "column/parse.hpp"

namespace zipper {

const char* JsonCursor::end_of_literal(const char* begin, const char* end) {
  const std::string_view word(
      begin, std::find_if(begin, end, [](char c) { return c <= ' ' || c == ',' || c == '}' || c == ']'; }));
  // Python and Spark write the three words that JSON lacks.
  if (!is_number(word) && word != "true" && word != "false" && word != "NaN" && word != "Infinity" &&
      word != "-Infinity") {
    throw JsonFault::syntax;
  }
  return word.end();
}

const char* JsonCursor::end_of_nested(const char* begin, const char* end, int depth) {
  JsonCursor cursor({begin, end});
  const char opening = cursor.peek();
  cursor.each(opening, depth, [&] {
    if (opening == '{') {
      cursor.pass_string();
      cursor.expect(':');
    }
    cursor.pass_value(depth);
  });
  return cursor.position();
}

}  // namespace zipper
