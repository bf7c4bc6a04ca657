#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "cluster/cluster.hpp"
#include "column/hash.hpp"

namespace zipper {

/// Which rank owns which hashes. The hashes are cut into equal stripes that are dealt to the ranks in turn,
/// one a round. Output that is written round by round and rank by rank is then in hash order at any rank
/// count.
class Stripes {
 public:
  /// One stripe for each rank.
  static Stripes whole(const Cluster& cluster) { return {cluster.size(), 1}; }
  /// One stripe each for only as many ranks as `bytes` can fill blocks for.
  static Stripes for_few(const Cluster& cluster, int64_t bytes) {
    return {static_cast<int>(std::min<int64_t>(bytes / kLeastOwnerBytes + 1, cluster.size())), 1};
  }
  /// Enough rounds that a stripe of `bytes` in all fits in memory.
  static Stripes in_rounds(const Cluster& cluster, int64_t bytes) {
    return {cluster.size(), bytes / cluster.size() / (cluster.chunk_bytes() * 3) + 1};
  }

  int64_t rounds() const { return rounds_; }
  int owner_of(Hash hash) const { return static_cast<int>(index_of(hash) % owners_); }
  HashRange stripe_of(Hash hash) const { return stripe(index_of(hash)); }
  /// Nothing for a rank that owns no hashes.
  std::optional<HashRange> range(int rank, int64_t round) const {
    if (rank >= owners_) return std::nullopt;
    return stripe(round * owners_ + rank);
  }

 private:
  static constexpr int64_t kLeastOwnerBytes = 4 << 20;

  Stripes(int owners, int64_t rounds) : owners_(owners), rounds_(rounds) {}
  uint64_t count() const { return owners_ * rounds_; }
  uint64_t index_of(Hash hash) const { return static_cast<uint64_t>((Uint128{hash} * count()) >> 64); }
  Hash first_hash(uint64_t index) const {
    return static_cast<Hash>(((Uint128{index} << 64) + count() - 1) / count());
  }
  HashRange stripe(uint64_t index) const { return {first_hash(index), first_hash(index + 1) - 1}; }

  int owners_;
  int64_t rounds_;
};

}  // namespace zipper
