#pragma once

#include "wide/state/records.hpp"
#include "wide/view/dimension.hpp"

namespace zipper {

/// A state's wide rows with their dimensions. Every call is collective.
class View {
 public:
  /// `table` must outlive the view. `unmatched` is as for `read_wide_rows`.
  View(Cluster& cluster, const WideTable& table, const Pairs& dimensions, bool unmatched);

  const WideTable& table() const { return table_; }
  const Schema& schema() const { return schema_; }
  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  /// For each dimension, the rows of the last `read` whose id it lacked.
  const std::vector<int64_t>& missing() const { return missing_; }

  void read(const Version& version, const Days& days, const Sink& sink);

  /// Sends the rows of `now` that `old` lacks or has otherwise, and the keys of those that are gone, with one
  /// more column that is true for the gone.
  void read_changes(const Version& old, const Version& now, const Days& days, const Sink& sink);

 private:
  Cluster& cluster_;
  const WideTable& table_;
  bool unmatched_;
  std::vector<Dimension> dimensions_;
  Schema schema_;
  std::vector<int64_t> missing_;
};

}  // namespace zipper
