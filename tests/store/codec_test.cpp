#include <gtest/gtest.h>

#include <random>

#include "column/compare.hpp"
#include "column/gather.hpp"
#include "store/block_codec.hpp"
#include "store/stream_codec.hpp"
#include "support/columns.hpp"
#include "zipper/error.hpp"

namespace zipper {
namespace {

template <class T>
size_t round_trip(const std::vector<T>& values) {
  ByteSink bytes;
  encode_integers<T>(values, bytes);
  std::vector<T> decoded(values.size());
  Cursor cursor(bytes.view());
  decode_integers<T>(cursor, decoded);
  EXPECT_EQ(decoded, values);
  return bytes.size();
}

TEST(Integers, KeepsTheExtremesOfEachWidth) {
  round_trip<int64_t>({});
  round_trip<int64_t>({INT64_MIN, INT64_MAX, 0, -1});
  round_trip<int64_t>({INT64_MIN, 0});
  round_trip<int32_t>({INT32_MAX, INT32_MIN, 5});
  round_trip<uint8_t>({0, 1, 1, 255});
}

TEST(Integers, DividesByWhatAllValuesShareAndNotWhatASampleDoes) {
  std::mt19937 random(1);
  std::vector<int64_t> times(5000);
  for (int64_t& time : times) time = 1'600'000'000'000'000 + random() % 60'000 * int64_t{1'000'000};
  EXPECT_LT(round_trip(times), 2 * times.size() + 64);
  times[1234] += 500;
  round_trip(times);
}

Column random_column(Type type, size_t rows, unsigned null_percent, std::mt19937_64& random) {
  ColumnBuilder builder(type);
  for (size_t row = 0; row < rows; ++row) {
    if (random() % 100 < null_percent) {
      builder.append_null();
    } else if (type.is_bytes()) {
      builder.append_text(std::string(random() % 40, static_cast<char>('a' + random() % 3)));
    } else {
      const Int128 value =
          (static_cast<Int128>(static_cast<int64_t>(random())) * 1'000'000) >> (random() % 90);
      visit_width(type,
                  [&]<class T>(T) { builder.append(static_cast<T>(sizeof(T) == 1 ? value & 1 : value)); });
    }
  }
  return builder.finish();
}

/// Rows in which a key has one to several rows, and half of the columns repeat the row above.
Chunk random_block(size_t rows, unsigned null_percent, std::mt19937_64& random) {
  Rows keys(rows);
  for (size_t row = 1; row < rows; ++row) keys[row] = keys[row - 1] + random() % 2;
  Chunk block{{int_column({keys.begin(), keys.end()})}};
  for (const Type type : {Type(Kind::boolean), Type(Kind::int32), Type(Kind::float64), Type::decimal(38, 2),
                          Type(Kind::string)}) {
    block.columns.push_back(random_column(type, rows, null_percent, random));
    block.columns.push_back(take(block.columns.back(), keys));
  }
  return block;
}

TEST(Block, GivesBackEveryTypeWithAnyShareOfNulls) {
  std::mt19937_64 random(1);
  for (const size_t rows : {1, 7, 8, 9, 3000}) {
    for (const unsigned null_percent : {0, 30, 100}) {
      const Chunk block = random_block(rows + 3, null_percent, random).slice(3, rows);
      ByteSink bytes;
      encode_block(block, bytes);
      const BlockDecoder decoder(bytes.view(), rows, block.columns.size() - 1);
      for (size_t index = 1; index < block.columns.size(); ++index) {
        const Column decoded = decoder.column(index - 1, block[index].type());
        ASSERT_EQ(decoded.raw(0, rows), block[index].raw(0, rows)) << index;
        for (size_t row = 0; row < rows; ++row)
          ASSERT_TRUE(compare(decoded, row, block[index], row) == 0) << index;
      }
    }
  }
}

TEST(Block, ATruncatedOneIsDamage) {
  std::mt19937_64 random(2);
  const Chunk block = random_block(20, 30, random);
  ByteSink bytes;
  encode_block(block, bytes);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(BlockDecoder(bytes.view().substr(0, size), 20, block.columns.size() - 1), Error) << size;
  }
}

}  // namespace
}  // namespace zipper
