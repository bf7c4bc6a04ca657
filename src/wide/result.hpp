#pragma once

#include <vector>

#include "formats/chosen_output.hpp"
#include "wide/flow.hpp"

namespace zipper {

/// Collective. Writes the columns `chosen` of a source's rows, and returns the count of rows. Sorted output
/// is ordered by the columns `order`, then by the chosen ones.
int64_t write_rows(Cluster& cluster, const OutputOptions& options, const OutputLayout& layout,
                   std::vector<size_t> chosen, std::vector<size_t> order, const Source& source);

}  // namespace zipper
