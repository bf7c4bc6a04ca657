#include "column/compare.hpp"

#include <gtest/gtest.h>

#include "support/columns.hpp"

namespace zipper {
namespace {

TEST(KeepEqual, TextsDifferInAnyByteOrInLength) {
  for (size_t length = 1; length <= 40; ++length) {
    const std::string text(length, 'a');
    Texts texts{text, text, text + "a", text.substr(1)};
    for (size_t at = 0; at < length; ++at) texts.emplace_back(std::string(text).replace(at, 1, "b"));
    std::vector<RowPair> pairs;
    for (Row row = 1; row < texts.size(); ++row) pairs.insert(pairs.end(), {{0, row, row}, {row, 0, row}});
    keep_equal(text_column(texts), pairs);
    ASSERT_EQ(pairs.size(), 2) << length;
    EXPECT_EQ(pairs[1].label, 1);
  }
}

}  // namespace
}  // namespace zipper
