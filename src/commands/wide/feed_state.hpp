#pragma once

// What `dau` and `orders` share, once each has read its own options.

#include <optional>
#include <vector>

#include "commands/outcome.hpp"
#include "wide/intake/records_input.hpp"
#include "zipper/commands.hpp"

namespace zipper {

/// Collective. The job that the state remembers, with the zone of `options`; a blank one for a new state.
WideJob remembered_job(Cluster& cluster, const WideOptions& options, std::string_view kind);

/// Collective. Adds each side's feed to the state, once or as it grows, and then writes or publishes the wide
/// rows if the options ask for that.
Outcome feed_state(Cluster& cluster, const WideOptions& options, const WideJob& job,
                   const std::vector<std::optional<Feed>>& feeds);

}  // namespace zipper
