#pragma once

#include <optional>
#include <span>
#include <vector>

#include "column/column.hpp"

namespace zipper {

/// Some columns of one type, as their distinct values and an index for each value that is not NULL.
struct Dictionary {
  Column values;
  std::vector<uint16_t> indexes;
};

/// Nothing as soon as there prove to be more than `most_values`, which is at most 65,535.
std::optional<Dictionary> make_dictionary(std::span<const Column> columns, size_t most_values);

}  // namespace zipper
