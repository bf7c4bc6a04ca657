#pragma once

// The part of writing rows that `--columns` and `--sort` decide.

#include <memory>
#include <vector>

#include "formats/output.hpp"

namespace zipper {

/// The indexes of `names`, as `--columns` gives them, or of all columns where there are none.
std::vector<size_t> choose_columns(const Schema& schema, const Names& names);

bool is_sorted_output(const Cluster& cluster, const OutputOptions& options);

struct ChosenOutput {
  std::unique_ptr<Output> output;
  std::vector<size_t> columns;  ///< What it must be given: the chosen columns, and any more that it sorts by.
};

/// Collective. An output for the columns `chosen` of `layout`. If it is sorted, then by the columns `order`.
ChosenOutput open_chosen(Cluster& cluster, const OutputOptions& options, const OutputLayout& layout,
                         std::vector<size_t> chosen, std::vector<size_t> order);

}  // namespace zipper
