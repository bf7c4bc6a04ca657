#include "base/system.hpp"

#include <charconv>
#include <cstdlib>
#include <fstream>

namespace zipper {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<int64_t> number_variable(const char* name) {
  const std::string_view text = variable(name);
  int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::optional<int64_t> listed_bytes(const std::string& path, std::string_view label) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (int64_t kibibytes = 0; word == label && file >> kibibytes) return kibibytes << 10;
  }
  return std::nullopt;
}

}  // namespace zipper
