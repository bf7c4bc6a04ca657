#pragma once

// Values to text that reads back as the same values.

#include <string>
#include <string_view>

#include "column/calendar.hpp"
#include "column/column.hpp"

namespace zipper {

/// `YYYY-MM-DD`
std::string date_text(Day day);

/// One value; nothing for NULL. For messages, not for the hot path.
std::string to_text(const Column& column, size_t row);

/// A `string` column with the same NULLs. A `string` column is returned as it is.
Column to_text(const Column& column);

/// A `date` column as text, with `open_end` for `kOpenDay`. `null` means NULL.
Column end_dates_to_text(const Column& dates, std::string_view open_end);

}  // namespace zipper
