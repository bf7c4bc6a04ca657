#pragma once

// The front of the pipeline: read, hash, reduce, all-to-all.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cluster/slices.hpp"
#include "commands/ingest/binding.hpp"
#include "commands/outcome.hpp"
#include "formats/input.hpp"
#include "table/erased_keys.hpp"
#include "table/shape.hpp"

namespace zipper {

/// An input's observations, on the ranks that own them.
struct Staged {
  Shape shape;  ///< The runs have its columns, then origins.
  Stripes stripes;
  std::vector<SortedRun> runs;
  Binding binding;
  int64_t rows = 0;                          ///< Read by all ranks.
  std::map<std::string, int64_t> set_aside;  ///< Counts of rows and records that were not taken, by reason.

  /// Adds the counts to a command's outcome.
  void report(Outcome& outcome) const;
};

struct StageLimits {
  /// Deals the hashes, given a rough size of the whole input in memory.
  std::function<Stripes(int64_t bytes)> stripes;
  double budget_share = 0.5;
  const ErasedKeys* erased = nullptr;
};

// All are collective.

std::unique_ptr<Input> open_input(Cluster& cluster, const IngestPlan& plan, const Contents& contents);

/// Reads the whole input, or of a flat table that is in order of hash only the keys: `input` must outlive the
/// runs. New columns, their types, and a flat table's open end go into `version`.
Staged stage(Cluster& cluster, Input& input, const IngestPlan& plan, Version& version,
             const StageLimits& limits);

/// Rough sizes in memory, from each rank's first rows.
struct Footprint {
  int64_t bytes;
  int64_t row_bytes;
};
Footprint estimate(Cluster& cluster, Input& input, const Settings& settings);

}  // namespace zipper
