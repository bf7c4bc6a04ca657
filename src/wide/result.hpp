#pragma once

#include <memory>
#include <vector>

#include "formats/output.hpp"
#include "wide/flow.hpp"

namespace zipper {

/// The indexes of `names`, as `--columns` gives them, or of all columns where there are none.
std::vector<size_t> choose_columns(const Schema& schema, const Names& names);

/// Collective. Writes the columns `chosen` of a source's rows, and returns the count of rows. Sorted output
/// is ordered by the columns `order`, then by the chosen ones.
int64_t write_rows(Cluster& cluster, const OutputOptions& options, const OutputLayout& layout,
                   std::vector<size_t> chosen, std::vector<size_t> order, const Source& source);

}  // namespace zipper
