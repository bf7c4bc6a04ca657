#pragma once

#include <optional>

#include "commands/ingest/stage.hpp"

namespace zipper {

/// Collective. Zipper writes a flat HDF5 table in order of hash, so last night's output is already
/// partitioned. This reads its keys to confirm that, and returns runs through which each rank later reads its
/// own stripes straight from `input`, which must outlive them. Nothing for any other input.
std::optional<Staged> stage_in_place(Cluster& cluster, Input& input, const IngestPlan& plan, Version& version,
                                     const StageLimits& limits);

}  // namespace zipper
