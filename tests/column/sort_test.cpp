#include "column/sort.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "column/compare.hpp"
#include "column/gather.hpp"
#include "support/columns.hpp"

namespace zipper {
namespace {

TEST(Sort, IsStableForEvenClusteredAndRepeatedHashes) {
  std::mt19937_64 random(1);
  for (const uint64_t spread : {uint64_t{3}, uint64_t{5000}, UINT64_MAX}) {
    for (const size_t count : {0, 1, 2, 100, 20000}) {
      std::vector<Hash> hashes(count);
      for (Hash& hash : hashes) hash = random() % 50 == 0 ? random() : random() % spread;
      Rows expected(count);
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::stable_sort(expected, {}, [&](Row row) { return hashes[row]; });
      EXPECT_EQ(sort_by_hash(hashes), expected);
    }
  }
}

TEST(Groups, KeepsKeysThatShareAHashApart) {
  const Chunk chunk{{int_column({5, 5, 5, 2, 5}), text_column({"b", "a", "b", "z", "a"})}};
  const Groups groups = group_by_key(chunk, std::vector<size_t>{1});
  EXPECT_EQ(groups.order, (Rows{3, 1, 4, 0, 2}));
  EXPECT_EQ(groups.starts, (Rows{0, 1, 3, 5}));
}

TEST(Hash, IgnoresIntegerWidthAndSeparatesCompositeKeys) {
  EXPECT_EQ(values_of(hash_keys({{Column::of<int32_t>(Kind::int32, {-7, 1})}})),
            values_of(hash_keys({{int_column({-7, 1})}})));
  const auto hashes = values_of(hash_keys({{text_column({"1", "12", "23"}), text_column({"23", "3", "1"})}}));
  EXPECT_NE(hashes[0], hashes[1]);
  EXPECT_NE(hashes[0], hashes[2]);
}

TEST(Hash, IsTheOneThatTablesAreStoredBy) {
  // The first output of SplitMix64 seeded with 0, and XXH3 of no bytes, from their reference code.
  EXPECT_EQ(values_of<Hash>(hash_keys({{int_column({0})}}))[0], 0xe220a8397b1dcdaf);
  EXPECT_EQ(values_of<Hash>(hash_keys({{text_column({""})}}))[0],
            mix(0x9e3779b97f4a7c15 + 0x2d06800538d394c2));
}

TEST(Compare, TellsNullFromEmptyAndFromZero) {
  const Chunk chunk{{text_column({"", std::nullopt, std::nullopt, ""}),
                     take_or_null(int_column({0}), Rows{0, 0, 0, kNoRow})}};
  std::vector<RowPair> pairs{{0, 1, 0}, {1, 2, 1}, {0, 3, 2}};
  keep_equal(chunk, std::vector<size_t>{0, 1}, pairs);
  ASSERT_EQ(pairs.size(), 1);
  EXPECT_EQ(pairs[0].label, 1);
  EXPECT_TRUE(compare(chunk[0], 1, chunk[0], 0) < 0);
}

}  // namespace
}  // namespace zipper
