#include "column/gather.hpp"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "column/wire.hpp"
#include "support/columns.hpp"

namespace zipper {
namespace {

Texts random_texts(std::mt19937& random, size_t count) {
  Texts texts(count);
  for (auto& text : texts) {
    if (random() % 4 != 0) text = std::string(random() % 70, static_cast<char>('a' + random() % 26));
  }
  return texts;
}

TEST(Gather, TakesScatteredRowsAndLongRunsFromASlice) {
  std::mt19937 random(1);
  const Texts texts = random_texts(random, 500);
  const Chunk chunk = Chunk{{text_column(texts)}}.slice(3, 490);
  for (const unsigned jump_every : {1, 7, 100, 1000}) {
    Rows rows;
    Texts expected;
    for (Row row = 5; rows.size() < 300; row = (random() % jump_every == 0 ? random() : row + 1) % 490) {
      rows.push_back(row);
      expected.push_back(texts[row + 3]);
    }
    const Column taken = take(chunk, rows)[0];
    EXPECT_EQ(texts_of(taken), expected);
    EXPECT_TRUE(arrow::MakeArray(taken.array())->ValidateFull().ok());
  }
}

TEST(Gather, GivesNullForNoRow) {
  const Column taken = take_or_null(int_column({7, 8}), Rows{1, kNoRow, 0});
  EXPECT_EQ(values_of(taken), (std::vector<int64_t>{8, 0, 7}));
  EXPECT_TRUE(taken.is_null(1));
  EXPECT_EQ(taken.count_nulls(), 1);
}

TEST(Gather, ConcatenatesPiecesWithAndWithoutNulls) {
  const Chunk a{{text_column({"a", std::nullopt, "", "d"})}};
  const Chunk b{{text_column({"x", "y"})}};
  const std::vector<Piece> pieces{{&b, 1, 1}, {&a, 1, 3}, {&b, 0, 0}};
  EXPECT_EQ(texts_of(concat(pieces)[0]), (Texts{"y", std::nullopt, "", "d"}));
}

TEST(Wire, KeepsASliceAtEveryBitOffset) {
  std::mt19937 random(2);
  const Texts texts = random_texts(random, 60);
  std::vector<int64_t> numbers(60);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Chunk chunk{{text_column(texts), int_column(numbers)}};
  for (size_t begin = 0; begin <= 20; ++begin) {
    const Chunk copy = deserialize(serialize(chunk.slice(begin, 40)));
    EXPECT_EQ(texts_of(copy[0]), Texts(texts.begin() + begin, texts.begin() + begin + 40));
    EXPECT_EQ(values_of(copy[1]), values_of(chunk[1].slice(begin, 40)));
  }
}

}  // namespace
}  // namespace zipper
