#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cluster/stripes.hpp"
#include "formats/output.hpp"
#include "history/resolve.hpp"
#include "store/version.hpp"

namespace zipper {

/// The table's columns, then its two dates.
Schema zipper_schema(const Contents& contents);

/// How to deal the hashes to the ranks so that rows of `bytes` in all can go to this output in hash order.
Stripes stripes_for(const Cluster& cluster, const OutputOptions& options, int64_t bytes);

/// Spills go beside an output file, and to the temporary directory where there is none.
void work_beside(Cluster& cluster, const OutputOptions& options);

/// Writes the rows of a zipper table. Every call but `append` is collective.
class RowWriter {
 public:
  struct Choices {
    Names columns;  ///< Empty for all.
    Schema extra;   ///< Columns after the dates.
    std::string open_end;
    int64_t expected_bytes = 0;
    bool timeline = false;
  };

  RowWriter(Cluster& cluster, const Contents& contents, const OutputOptions& options, const Choices& choices);

  void append(const Chunk& observations, std::span<const State> states);
  /// Takes rows of the table's columns, its dates and the extra columns.
  void append(const Chunk& rows);
  void end_round() { output_->end_round(); }
  /// Returns the count of rows that all ranks wrote.
  int64_t commit();

 private:
  Cluster& cluster_;
  size_t table_columns_;
  std::vector<size_t> chosen_;
  std::unique_ptr<Output> output_;
  int64_t rows_ = 0;
};

}  // namespace zipper
