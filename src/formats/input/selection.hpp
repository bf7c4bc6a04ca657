#pragma once

#include <vector>

#include "formats/input/catalog.hpp"

namespace zipper {

/// The columns that one pass over an input reads.
struct Selection {
  Selection(const Catalog& catalog, const std::vector<Wanted>& wanted) {
    for (const Wanted& one : wanted) {
      const InputColumn& column = catalog.columns().at(one.column);
      const size_t slot = std::ranges::find(columns, one.column) - columns.begin();
      const Type type = one.type.value_or(column.type.value_or(Kind::string));
      if (slot == columns.size()) {
        columns.push_back(one.column);
        fields.push_back({column.name, type});
      }
      if (fields[slot].type == Kind::string) fields[slot].type = type;
      outputs.push_back({slot, type, column.zoned && !one.type});
    }
  }

  struct Output {
    size_t slot;
    Type type;
    bool in_utc;
  };

  // One a slot: each column once, however often it is wanted.
  std::vector<size_t> columns;
  Schema fields;  ///< With a type that it is wanted in, other than `string` if there is one.

  std::vector<Output> outputs;  ///< One for each `Wanted`.
};

}  // namespace zipper
