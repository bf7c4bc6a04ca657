#include "base/fail.hpp"

#include <cerrno>
#include <cstring>

#include "base/text.hpp"

namespace zipper {

void throw_formatted(Exit code, std::string_view format, std::format_args arguments) {
  throw Error(code, std::vformat(format, arguments));
}

void fail_errno(std::string_view action, std::string_view path, Exit code) {
  const int cause = errno;
  fail(code, "cannot {} {}: {}", action, printable(path), std::strerror(cause));
}

void fail_invariant(const std::source_location& where) {
  fail(Exit::system, "internal error at line {} in {}; please report it", where.line(),
       where.function_name());
}

}  // namespace zipper
