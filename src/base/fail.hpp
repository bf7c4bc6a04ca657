#pragma once

#include <cstdint>
#include <format>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>

#include "zipper/error.hpp"

namespace zipper {

/// Refused input, with its place. When ranks fail together, the smallest place is the one reported.
class InputError : public Error {
 public:
  InputError(int64_t place, const std::string& message) : Error(Exit::refused, message), place_(place) {}
  int64_t place() const { return place_; }

 private:
  int64_t place_;
};

[[noreturn]] void throw_formatted(Exit code, std::string_view format, std::format_args arguments);

/// Throws an `Error`. Any one rank may: `Cluster::run` carries it to the others.
template <class... Args>
[[noreturn]] void fail(Exit code, std::format_string<Args...> format, Args&&... arguments) {
  throw_formatted(code, format.get(), std::make_format_args(arguments...));
}

/// Throws "cannot ACTION PATH: " and the text of `errno`.
[[noreturn]] void fail_errno(std::string_view action, std::string_view path, Exit code = Exit::system);

[[noreturn]] void fail_invariant(const std::source_location& where);

/// Asserts an invariant, in release builds too.
inline void ensure(bool holds, const std::source_location& where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    fail_invariant(where);
  }
}

}  // namespace zipper
