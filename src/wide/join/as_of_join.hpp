#pragma once

#include <vector>

#include "table/scan.hpp"
#include "wide/flow.hpp"
#include "zipper/options.hpp"

namespace zipper {

/// Joins facts to the states that their keys had on their days. The facts go to the ranks that read their
/// keys' part of the table. Those with no key, and those of a key with very many, are spread over all ranks
/// instead.
class AsOfJoin {
 public:
  struct Counts {
    int64_t facts = 0;
    int64_t keyless = 0;    ///< With a NULL or an empty text in the key.
    int64_t unmatched = 0;  ///< The keyless included.
  };

  /// `columns` are those of the table that the facts gain, followed with `with_dates` by the state's two
  /// dates.
  AsOfJoin(Cluster& cluster, Version table, const Names& columns, bool with_dates);

  /// Takes this rank's facts. A key of another type than the table's converts where that is exact. `identity`
  /// is an int64 that tells the facts apart, and is the same at any rank count: the order follows from it.
  void add(const Chunk& facts, const Chunk& keys, std::vector<Day> days, const Column& identity);

  /// Collective. Sends each fact on with the table's columns, which are NULL where no state was true.
  Counts finish(const Sink& sink);

 private:
  void find_hot_keys();
  bool is_hot(Hash hash) const { return std::ranges::binary_search(hot_, hash); }
  Chunk spread_hot(Chunk facts) const;
  Chunk join(const Chunk& facts, const Chunk& slice);
  Rows match(const Chunk& facts, std::span<const Row> order, const Chunk& observations,
             std::span<const State> states) const;

  Cluster& cluster_;
  TableScan table_;
  std::vector<size_t> columns_;  // In a chunk of observations.
  bool with_dates_;
  std::vector<Type> key_types_;
  Spool spool_;
  Counts counts_;
  std::vector<std::pair<Hash, uint64_t>> sample_;  // A key's hash, and a random number.
  std::vector<Hash> hot_;                          // Rising.
  Chunk hot_observations_;
};

}  // namespace zipper
