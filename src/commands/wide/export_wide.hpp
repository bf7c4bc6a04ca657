#pragma once

#include "commands/outcome.hpp"
#include "zipper/commands.hpp"

namespace zipper {

/// Collective. `export` for a version of the state of `dau` or `orders`.
Outcome export_wide(Cluster& cluster, const Export& command, const Version& version);

}  // namespace zipper
