#include "table/erased_keys.hpp"

#include <xxhash.h>

#include <cstring>

#include "base/text.hpp"
#include "column/format.hpp"
#include "column/gather.hpp"
#include "column/sort.hpp"

namespace zipper {
namespace {

/// The digests are stored as a segment of their high and low halves.
StoredLayout digest_layout() { return {{{0, Kind::int64}, {1, Kind::int64}}, {0}}; }

Uint128 whole(uint64_t high, uint64_t low) { return Uint128{high} << 64 | low; }

}  // namespace

void choose_salt(Cluster& cluster, Ledger& ledger) {
  if (!ledger.erased)
    ledger.salt = std::stoull(cluster.from_root([] { return random_token(16); }), nullptr, 16);
}

ErasedKeys::ErasedKeys(Cluster& cluster, const Version& version) : salt_(version.ledger.salt) {
  if (!version.ledger.erased) return;
  const SegmentReader reader(cluster, version, *version.ledger.erased);
  digests_.reserve(reader.segment().rows);
  for (size_t block = 0; block < reader.blocks().size(); ++block) {
    const Chunk halves = reader.read(block, digest_layout());
    for (size_t row = 0; row < halves.size(); ++row) {
      digests_.insert(whole(halves[1].values<uint64_t>()[row], halves[2].values<uint64_t>()[row]));
    }
  }
}

std::vector<Uint128> ErasedKeys::digests_of(const Chunk& keys) const {
  Chunk texts;
  for (const Column& key : keys.columns) texts.columns.push_back(to_text(key));
  std::vector<Uint128> digests(keys.size());
  ByteSink spelled;
  for (size_t row = 0; row < digests.size(); ++row) {
    spelled.truncate(0);
    for (const Column& text : texts.columns) {
      spelled.append_value(static_cast<uint32_t>(text.text(row).size()));
      spelled.append(text.text(row));
    }
    const XXH128_hash_t digest = XXH3_128bits_withSeed(spelled.data(), spelled.size(), salt_);
    digests[row] = whole(digest.high64, digest.low64);
  }
  return digests;
}

Rows ErasedKeys::surviving(const Chunk& keys) const {
  const std::vector<Uint128> digests = digests_of(keys);
  return rows_where(digests.size(), [&](Row row) { return !digests_.contains(digests[row]); });
}

void ErasedKeys::propose(const Chunk& keys) {
  for (const Uint128 digest : digests_of(keys)) proposed_.insert(digest);
}

int64_t ErasedKeys::share(Cluster& cluster) {
  ByteSink own;
  for (const Uint128 digest : std::exchange(proposed_, {})) own.append_value(digest);
  const size_t before = digests_.size();
  for (const std::string& bytes : cluster.all_gather(own.view())) {
    for (size_t at = 0; at < bytes.size(); at += sizeof(Uint128)) {
      Uint128 digest = 0;
      std::memcpy(&digest, &bytes[at], sizeof digest);
      digests_.insert(digest);
    }
  }
  return static_cast<int64_t>(digests_.size() - before);
}

void ErasedKeys::save(Transaction& transaction, Ledger& ledger) const {
  const std::unique_ptr<SegmentWriter> writer = transaction.start_segment(digest_layout());
  if (transaction.cluster().is_root()) {
    std::vector<uint64_t> high, low;
    for (const Uint128 digest : digests_) {
      high.push_back(static_cast<uint64_t>(digest >> 64));
      low.push_back(static_cast<uint64_t>(digest));
    }
    const Column key = Column::of(Kind::int64, high);
    const Chunk rows{{hash_keys({{key}}), key, Column::of(Kind::int64, low)}};
    writer->append(take(rows, sort_by_hash(hashes_of(rows))));
  }
  writer->end_rows();
  ledger.erased = writer->finish({});
}

}  // namespace zipper
