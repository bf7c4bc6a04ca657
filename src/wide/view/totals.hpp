#pragma once

#include "wide/flow.hpp"
#include "zipper/options.hpp"

namespace zipper {

/// `--count-by` and `--sum`: a row for each value of some columns, NULL included.
class Totals {
 public:
  /// Throws `Exit::usage` for a column that `rows` lacks, or that cannot be added up exactly.
  Totals(const Schema& rows, const Names& by, const std::string& sum);

  /// The columns `by`, then `count`, then perhaps `sum_` and the name of the column that is added up.
  const Schema& schema() const { return schema_; }

  /// Collective. `bytes` is roughly the size of the source's rows.
  void add_up(Cluster& cluster, const Source& source, int64_t bytes, const Sink& sink) const;

 private:
  Chunk as_totals(const Chunk& rows) const;
  Chunk combined(const Chunk& totals) const;

  std::vector<size_t> by_;
  std::optional<size_t> sum_;
  Schema schema_;
};

}  // namespace zipper
