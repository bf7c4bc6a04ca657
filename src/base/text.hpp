#pragma once

// Small pieces of text for names and messages.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace zipper {

/// `text` with control characters and invalid UTF-8 escaped, so that it stays text in a terminal.
std::string printable(std::string_view text);

/// A user's value for a message: printable, cut to a line's worth, in single quotes.
std::string quote(std::string_view text);

std::string_view trim(std::string_view text);

/// The form in which column names are compared: trimmed and case-folded.
std::string fold_name(std::string_view name);
inline bool same_name(std::string_view a, std::string_view b) { return fold_name(a) == fold_name(b); }
bool has_name(std::span<const std::string> names, std::string_view name);

/// "; did you mean 'X'?" for the closest of `known`, or nothing when none is close.
std::string suggest(std::string_view typed, std::span<const std::string> known);

std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

/// "1 row", "12,000 rows". `plural` is for nouns that take more than an s.
std::string count_of(int64_t count, std::string_view noun, std::string_view plural = {});

/// "512 B", "1.5 MiB".
std::string size_text(int64_t bytes);

/// Random lower-case hex digits, for names that must not collide.
std::string random_token(int digits = 12);

}  // namespace zipper
