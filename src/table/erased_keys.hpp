#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <vector>

#include "store/transaction.hpp"

namespace zipper {

/// Collective. Gives a table from which nothing was erased yet the salt for its digests.
void choose_salt(Cluster& cluster, Ledger& ledger);

/// The keys that were erased from a table, known only by salted 128-bit digests. A digest is made from the
/// key's text, so it outlasts a change of the key's type. Every rank holds them all.
class ErasedKeys {
 public:
  /// Collective.
  ErasedKeys(Cluster& cluster, const Version& version);

  size_t size() const { return digests_.size(); }
  /// The rows of `keys` that are not erased.
  Rows surviving(const Chunk& keys) const;

  /// Notes keys on this rank; `share` then erases them on all, and returns how many were not erased before.
  void propose(const Chunk& keys);
  int64_t share(Cluster& cluster);

  /// Collective. Writes the digests, and names them in `ledger`.
  void save(Transaction& transaction, Ledger& ledger) const;

 private:
  struct LowBits {
    size_t operator()(Uint128 digest) const { return static_cast<size_t>(digest); }
  };
  using Digests = boost::unordered_flat_set<Uint128, LowBits>;

  std::vector<Uint128> digests_of(const Chunk& keys) const;

  uint64_t salt_;
  Digests digests_;
  Digests proposed_;
};

}  // namespace zipper
