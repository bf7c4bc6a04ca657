#include "cluster/shuffle.hpp"

#include <filesystem>
#include <map>

#include "cluster/slices.hpp"
#include "support/columns.hpp"
#include "support/ranks.hpp"

namespace zipper {
namespace {

constexpr int64_t kKeys = 3000;

Chunk keyed_rows(const std::vector<int64_t>& keys) {
  Texts texts;
  for (const int64_t key : keys) texts.emplace_back(std::to_string(key));
  return {{hash_keys({{int_column(keys)}}), int_column(keys), text_column(texts)}};
}

class ShuffleTest : public RanksTest {
 protected:
  ShuffleTest() : RanksTest({.memory_bytes = 1 << 20}) {}

  /// Rank 1 sends nothing; each other rank sends every key `copies` times. Checks what arrives.
  void shuffle_and_check(const Stripes& stripes, double budget_share, int copies) {
    Shuffle shuffle(cluster, stripes, budget_share);
    for (int round = 0; round < copies * 10; ++round) {
      std::vector<int64_t> keys;
      for (int64_t key = round % 10; key < kKeys && cluster.rank() != 1; key += 10) keys.push_back(key);
      shuffle.add(keys.empty() ? Chunk() : keyed_rows(keys));
    }
    const int senders = std::max(1, cluster.size() - 1);
    int64_t keys_seen = 0;
    std::optional<Hash> highest;
    for_each_slice(cluster, stripes, shuffle.finish(), [&](const Chunk& slice) {
      std::map<int64_t, int> counts;
      for (size_t row = 0; row < slice.size(); ++row) {
        const int64_t key = slice[1].values<int64_t>()[row];
        ++counts[key];
        ASSERT_EQ(slice[2].text(row), std::to_string(key));
        ASSERT_EQ(stripes.owner_of(hashes_of(slice)[row]), cluster.rank());
      }
      for (const auto [key, count] : counts) ASSERT_EQ(count, senders * copies) << key;
      ASSERT_LT(highest, std::ranges::min(hashes_of(slice)));
      highest = std::ranges::max(hashes_of(slice));
      keys_seen += std::ssize(counts);
    });
    EXPECT_EQ(cluster.sum(keys_seen), kKeys);
  }
};

TEST_F(ShuffleTest, BringsEachKeyWholeToItsOwner) {
  shuffle_and_check(Stripes::whole(cluster), 100, 2);
  shuffle_and_check(Stripes::for_few(cluster, 1), 100, 1);
  shuffle_and_check(Stripes::in_rounds(cluster, 7 << 20), 100, 1);
  EXPECT_EQ(cluster.meter().bytes_spilled, 0);
}

TEST_F(ShuffleTest, SpillsInSeveralLevelsAndLeavesNoFile) {
  shuffle_and_check(Stripes::in_rounds(cluster, 3 << 20), 0, 7);
  EXPECT_GT(cluster.meter().bytes_spilled, 0);
  EXPECT_TRUE(std::filesystem::is_empty(directory));
}

TEST_F(ShuffleTest, SlicesStaySmallWhereHashesAreCrowded) {
  std::vector<int64_t> hashes(100000);
  for (size_t i = 0; i < hashes.size(); ++i) hashes[i] = static_cast<int64_t>(i * 3 + (int64_t{1} << 40));
  std::vector<SortedRun> runs;
  runs.emplace_back(Chunk{{int_column(hashes)}});
  size_t rows = 0;
  Slicer(std::move(runs), 8000).for_each({}, [&](const Chunk& slice, double) {
    EXPECT_LE(slice.byte_size(), 8000);
    rows += slice.size();
  });
  EXPECT_EQ(rows, hashes.size());
}

}  // namespace
}  // namespace zipper
