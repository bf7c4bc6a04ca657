#include "column/pack.hpp"

#include <gtest/gtest.h>

#include <random>

#include "column/compare.hpp"
#include "column/sort.hpp"
#include "column/unpack.hpp"
#include "support/columns.hpp"

namespace zipper {
namespace {

/// Rows of every width. A value is often NULL, extreme or the one above; the last column numbers the rows.
Chunk random_rows(std::mt19937_64& random, size_t count, uint64_t keys, int64_t first_number) {
  const uint64_t nulls_in_four = random() % 5;
  const auto column = [&](Type type, auto make) {
    ColumnBuilder out(type);
    auto value = make();
    for (size_t row = 0; row < count; ++row) {
      if (random() % 2 == 0) value = make();
      if (random() % 4 < nulls_in_four) {
        out.append_null();
      } else if constexpr (std::is_same_v<decltype(value), std::string>) {
        out.append_text(value);
      } else {
        out.append(value);
      }
    }
    return out.finish();
  };
  std::vector<Hash> hashes(count);
  std::vector<int64_t> numbers(count);
  for (size_t row = 0; row < count; ++row) {
    hashes[row] = row > 0 && random() % 2 == 0 ? hashes[row - 1] : mix(random() % keys) - 1;
    numbers[row] = first_number++;
  }
  return {{Column::of(Kind::int64, hashes),
           column(Kind::boolean, [&] { return static_cast<uint8_t>(random() % 2); }),
           column(Kind::int32, [&] { return random() % 2 == 0 ? INT32_MIN : INT32_MAX; }),
           column(Kind::int64, [&] { return static_cast<int64_t>(random()); }),
           column(Kind::timestamp, [&] { return static_cast<int64_t>(random() % 999) * 1'000'000 - 7; }),
           column(Type::decimal(38, 2),
                  [&] { return Int128{static_cast<int32_t>(random())} * (Int128{1} << random() % 90); }),
           column(Kind::string, [&] { return std::string(random() % 70, 'a') + (random() % 2 ? "" : "b"); }),
           int_column(numbers)}};
}

Buffer pack_one(const Chunk& rows) {
  ByteSink out;
  pack(rows, sort_by_hash(hashes_of(rows)), std::array{rows.size()}, out);
  return out.finish();
}

/// Checks that `found` is sorted and that each of its rows is the row of `all` with its number.
void expect_rows_of(const Chunk& all, const Chunk& found, std::vector<int>& seen) {
  ASSERT_EQ(found.types(), all.types());
  ASSERT_TRUE(std::ranges::is_sorted(hashes_of(found)));
  const std::vector<size_t> columns = columns_between(0, all.columns.size());
  for (size_t row = 0; row < found.size(); ++row) {
    const int64_t number = found.columns.back().values<int64_t>()[row];
    ++seen.at(number);
    ASSERT_EQ(compare(all, number, found, row, columns), std::strong_ordering::equal) << number;
    for (const size_t column : columns) ASSERT_EQ(all[column].raw(number, 1), found[column].raw(row, 1));
  }
}

TEST(Pack, BlocksHoldEveryRowOnceWhetherOrNotOthersAreSkipped) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<Chunk> chunks;
    std::vector<Buffer> pieces;
    for (int64_t rows = 0; chunks.size() <= static_cast<size_t>(trial % 9); rows += std::ssize(chunks.back()))
      pieces.push_back(
          pack_one(chunks.emplace_back(random_rows(random, 1 + random() % 900, 1 + trial * trial, rows))));
    const Chunk all = concat(chunks);
    const HashRange range = trial % 2 == 0 ? HashRange() : HashRange{UINT64_MAX / 3, UINT64_MAX / 3 * 2};
    std::vector<SortedRun> runs;
    runs.push_back(unpack_in_blocks(pieces, 5000));
    std::vector<int> seen(all.size());
    Slicer(std::move(runs), 9000).for_each(range, [&](const Chunk& slice, double) {
      expect_rows_of(all, slice, seen);
    });
    for (size_t row = 0; row < all.size(); ++row)
      ASSERT_EQ(seen[row], hashes_of(all)[row] >= range.first && hashes_of(all)[row] <= range.last) << trial;
  }
}

TEST(Pack, EachPieceOfOneChunkStandsAlone) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const Chunk all = random_rows(random, 2000, 500, 0);
    const Rows order = sort_by_hash(hashes_of(all));
    std::vector<size_t> counts(9);
    for (const Hash hash : hashes_of(all)) ++counts[(hash >> 62) * 2 + 1];
    ByteSink out;
    std::vector<int> seen(all.size());
    size_t at = 0;
    for (const int64_t size : pack(all, order, counts, out)) {
      if (size > 0) expect_rows_of(all, unpack({copy_to_buffer(out.view().substr(at, size))}), seen);
      at += size;
    }
    EXPECT_EQ(seen, std::vector<int>(all.size(), 1));
  }
}

TEST(Pack, StoresARepeatOnceAndNumbersInTheBytesThatTheyNeed) {
  std::vector<int64_t> keys(2000);
  for (size_t row = 0; row < keys.size(); ++row) keys[row] = 1'000'000 + static_cast<int64_t>(row / 2);
  const Chunk rows{{hash_keys({{int_column(keys)}}), int_column(keys),
                    text_column(Texts(keys.size(), std::string(20, 'x')))}};
  // A key takes 8 + 2 + 20 bytes, and a row three bits.
  EXPECT_NEAR(pack_one(rows)->size(), 1000 * 30 + 750, 256);
}

TEST(Pack, BlocksStaySmallWherePiecesAreAlikeAndRowsAreNot) {
  std::vector<Buffer> pieces;
  for (int64_t piece = 0; piece < 300; ++piece) {
    std::vector<int64_t> keys(10);
    for (int64_t row = 0; row < 10; ++row) keys[row] = piece * 10 + row;
    const Texts texts(keys.size(), std::string(piece % 10 == 0 ? 1000 : 1, 'x'));
    pieces.push_back(pack_one({{hash_keys({{int_column(keys)}}), text_column(texts)}}));
  }
  std::vector<SortedRun> runs;
  runs.push_back(unpack_in_blocks(pieces, 20'000));
  size_t rows = 0;
  Slicer(std::move(runs), 20'000).for_each({}, [&](const Chunk& slice, double) {
    EXPECT_LT(slice.byte_size(), 40'000);
    rows += slice.size();
  });
  EXPECT_EQ(rows, 3000);
}

}  // namespace
}  // namespace zipper
