#pragma once

// The text of options, as values. Each throws `Exit::usage`, naming `option`.

#include <string>
#include <string_view>
#include <utility>

#include "column/column.hpp"
#include "store/version.hpp"
#include "zipper/options.hpp"

namespace zipper {

Day parse_day_option(std::string_view text, std::string_view option);

/// `14d`, `12h`, `30m`, `0s`, or a number of days.
int64_t parse_seconds_option(std::string_view text, std::string_view option);
std::string duration_text(int64_t seconds);

/// Splits `COLUMN=VALUE`.
std::pair<std::string, std::string> parse_condition(std::string_view text, std::string_view option);

/// Refuses a name that is empty or would not stay text in a manifest or a terminal.
void require_plain(std::string_view text, std::string_view option);

/// A spelling for `--open-end`: `null`, or a date in the far future, real or not.
std::string parse_open_end(std::string_view text);

/// One text as a value of `type`. Throws `Exit::refused`.
Column parse_value(std::string_view text, Type type, std::string_view column);

/// The key columns for `values`, which hold each key's parts in a row.
Chunk parse_keys(const Contents& contents, const Names& values);

}  // namespace zipper
