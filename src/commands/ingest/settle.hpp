#pragma once

// Settling a staged input's events, now that each key's are on one rank, and saying what is wrong with them.

#include <string>
#include <vector>

#include "commands/outcome.hpp"
#include "formats/input.hpp"
#include "history/chain.hpp"
#include "history/effect.hpp"
#include "table/shape.hpp"

namespace zipper {

/// Reduces a batch to its last event for each key and day, and refuses a tie between rows that differ.
void settle_batch(const Observations& observations, Events& events, const Shape& shape, const Input& input);

/// Chains the rows of a flat table, and keeps account of their faults.
class ChainAudit {
 public:
  ChainAudit(const Shape& shape, const Input& input, bool repair)
      : shape_(shape), input_(input), repair_(repair) {}

  Events chain(const Observations& observations, const Events& flat);
  /// The day of this rank's latest observation.
  Day latest_day() const { return latest_day_; }

  /// Collective. Throws `code`, listing the keys, if a fault was not repaired. Else tells the user of each
  /// repair, and returns their count.
  int64_t finish(Cluster& cluster, Exit code);

 private:
  struct Findings {
    int64_t count = 0;
    std::vector<std::pair<Origin, std::string>> earliest;

    void trim(size_t limit);
    void pool(Cluster& cluster, size_t limit);
  };

  std::string describe(const Observations& observations, const ChainFault& fault) const;

  const Shape& shape_;
  const Input& input_;
  bool repair_;
  Day latest_day_ = kFirstDay;
  bool looks_half_open_ = false;
  Findings faults_;
  Findings repairs_;
};

/// Collective. Sums over the ranks.
KeyCounts total(Cluster& cluster, const KeyCounts& own);
void report(const KeyCounts& counts, Outcome& outcome);

/// Refuses a snapshot that is empty or deletes suspiciously many keys. `rows` is the count that its input
/// had.
void guard_snapshot(const KeyCounts& counts, int64_t rows, const Input& input);

/// Tells the user where a batch would be better merged another way.
void hint(const Cluster& cluster, const KeyCounts& counts, bool could_be_full_dump, const Settings& settings);

}  // namespace zipper
