#pragma once

// The user table over time. For one seed, size and share, all of these agree with one another.

#include "generate/recipe.hpp"
#include "zipper/commands.hpp"

namespace zipper {

/// Every user as of the end of `day`, by id.
Recipe user_snapshot(const Generate& options);
/// The users that changed or were created on `day`, in random order.
Recipe user_delta(const Generate& options);
/// A flat zipper table up to day 0, with one to three states a user. Its open rows are that day's snapshot.
Recipe user_history(const Generate& options);

}  // namespace zipper
