#pragma once

#include <functional>

#include "cluster/stripes.hpp"
#include "column/parse.hpp"
#include "table/scan.hpp"

namespace zipper {

inline constexpr std::string_view kDeletedName = "_deleted";

/// Finds the keys whose rows differ between two versions of a history table. Every call is collective.
class Changes {
 public:
  /// Refuses versions whose keys have different types.
  Changes(Cluster& cluster, const Version& old, const Version& now);

  /// Calls `visit`, in hash order, with all of each such key's rows in `now`: the table's columns, its dates,
  /// and whether the key has no row left, in which case its one row holds only the key.
  void for_each(const Stripes& stripes, const std::function<void(const Chunk& rows)>& visit,
                const std::function<void()>& end_round);

 private:
  Chunk rows_in(const TableScan& table, const Chunk& slice) const;

  Cluster& cluster_;
  TableScan old_;
  TableScan now_;
  ValueRules rules_;
};

}  // namespace zipper
