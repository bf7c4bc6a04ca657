#pragma once

#include <memory>
#include <vector>

#include "formats/output.hpp"

namespace zipper {

/// Collective. An output that sorts by the columns `by`, on all ranks and within the memory budget. Appended
/// rows may have more columns than the layout, to sort by. It needs rounds, and takes the first as a random
/// sample.
std::unique_ptr<Output> open_sorted(Cluster& cluster, const OutputOptions& options, OutputLayout layout,
                                    std::vector<size_t> by);

}  // namespace zipper
