#pragma once

#include "store/transaction.hpp"

namespace zipper {

/// Collective. `next` is the base with other types for some columns. Converts every live observation, into
/// one segment that `next` then holds; a dry run only checks. Refuses a value that does not fit.
void retype(Transaction& transaction, Version& next);

}  // namespace zipper
