#pragma once

// Small values to and from the messages that ranks send each other.

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace zipper {

struct Packer {
  Packer& number(int64_t value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
  Packer& text(std::string_view value) {
    number(std::ssize(value)).bytes.append(value);
    return *this;
  }

  std::string bytes;
};

struct Unpacker {
  template <class T = int64_t>
  T number() {
    int64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return static_cast<T>(value);
  }
  std::string text() { return std::string(take(number<size_t>())); }
  std::string_view take(size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  std::string_view rest;
};

}  // namespace zipper
