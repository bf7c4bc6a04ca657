#pragma once

// What the generated users do: app logs and orders, in order of time but for some late and repeated records.

#include "generate/recipe.hpp"
#include "zipper/commands.hpp"

namespace zipper {

/// Lines of nested JSON, about a quarter of them entry pages.
Recipe app_logs(const Generate& options);

/// Orders, a quarter of which get a second row with a later status.
Recipe order_rows(const Generate& options);
/// One to three details for each of those orders.
Recipe detail_rows(const Generate& options);

/// The provinces that both refer to.
Recipe province_rows(const Generate& options);

}  // namespace zipper
