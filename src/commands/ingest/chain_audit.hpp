#pragma once

#include <string>
#include <vector>
#include "formats/input.hpp"
#include "history/chain.hpp"
#include "table/shape.hpp"

namespace zipper {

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

}  // namespace zipper
