#include "base/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <format>
#include <numeric>
#include <random>
#include <vector>

namespace zipper {
namespace {

/// Calls `visit(code_point, bytes)` for each character; an invalid byte has the code point -1.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code_point = -1;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &code_point);
    const size_t taken = length > 0 ? length : 1;
    visit(code_point, text.substr(0, taken));
    text.remove_prefix(taken);
  }
}

bool reorders_text(int code_point) {
  return (code_point >= 0x202a && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), current(b.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1])});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) current[j] = std::min(current[j], older[j - 2] + 1);
    }
    older.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  for_each_character(text, [&](int code_point, std::string_view bytes) {
    if (code_point == '\n') {
      out += "\\n";
    } else if (code_point == '\r') {
      out += "\\r";
    } else if (code_point == '\t') {
      out += "\\t";
    } else if (code_point < 0x20 || code_point == 0x7f) {
      out += std::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    } else if ((code_point >= 0x80 && code_point < 0xa0) || reorders_text(code_point)) {
      out += std::format("\\u{:04x}", code_point);
    } else {
      out += bytes;
    }
  });
  return out;
}

std::string quote(std::string_view text) {
  constexpr size_t kShownBytes = 80;
  if (text.size() <= kShownBytes) return "'" + printable(text) + "'";
  size_t cut = kShownBytes;
  while (cut > kShownBytes - 3 && (text[cut] & 0xc0) == 0x80) --cut;
  return "'" + printable(text.substr(0, cut)) + "...'";
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string fold_name(std::string_view name) {
  std::string out;
  for_each_character(name, [&](int code_point, std::string_view bytes) {
    if (code_point < 0) {
      out += bytes;
    } else if (utf8proc_category(code_point) == UTF8PROC_CATEGORY_ZS) {
      out += ' ';
    } else {
      std::array<utf8proc_uint8_t, 4> lower{};
      out.append(lower.begin(),
                 lower.begin() + utf8proc_encode_char(utf8proc_tolower(code_point), lower.data()));
    }
  });
  return std::string(trim(out));
}

bool has_name(std::span<const std::string> names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& other) { return same_name(other, name); });
}

std::string suggest(std::string_view typed, std::span<const std::string> known) {
  constexpr size_t kLongestName = 256;
  if (typed.size() > kLongestName) return {};
  const std::string folded = fold_name(typed);
  const std::string* best = nullptr;
  size_t least = folded.size() / 3 + 2;
  for (const std::string& name : known) {
    const size_t distance = edit_distance(folded, fold_name(name.substr(0, kLongestName)));
    if (distance < least && distance < std::max(folded.size(), name.size())) {
      least = distance;
      best = &name;
    }
  }
  return best != nullptr ? "; did you mean " + quote(*best) + "?" : "";
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string out;
  for (const std::string& part : parts) {
    if (&part != parts.data()) out += separator;
    out += part;
  }
  return out;
}

std::string count_of(int64_t count, std::string_view noun, std::string_view plural) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  if (count == 1) return std::format("{} {}", digits, noun);
  return plural.empty() ? std::format("{} {}s", digits, noun) : std::format("{} {}", digits, plural);
}

std::string size_text(int64_t bytes) {
  if (bytes < 1024) return std::format("{} B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return std::format("{:.1f} {}", size, kUnits[unit]);
}

std::string random_token(int digits) {
  std::random_device source;
  std::string token;
  while (std::ssize(token) < digits) token += std::format("{:08x}", source());
  token.resize(digits);
  return token;
}

}  // namespace zipper
