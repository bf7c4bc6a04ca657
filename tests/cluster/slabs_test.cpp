#include "cluster/slabs.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace zipper {
namespace {

TEST(Slabs, LeaveASmallJobsBuffersWhereTheyAre) {
  const Buffer buffer = copy_to_buffer("few");
  EXPECT_EQ(Slabs().keep(buffer, 1 << 20), buffer);
}

TEST(Slabs, KeepEveryBufferWholeAndAlignedAcrossSlabsAndAfterTheirOwnEnd) {
  const auto text_of = [](int index) { return std::string((1 << 20) + index, static_cast<char>(index)); };
  std::vector<Buffer> kept;
  {
    Slabs slabs;
    for (int index = 0; index < 40; ++index) {
      const Buffer buffer = copy_to_buffer(text_of(index));
      kept.push_back(slabs.keep(buffer, 64 << 20));
      EXPECT_NE(kept.back()->data(), buffer->data());
    }
  }
  for (int index = 0; index < 40; ++index) {
    EXPECT_TRUE(std::string_view(*kept[index]) == text_of(index)) << index;
    EXPECT_EQ(kept[index]->address() % alignof(std::max_align_t), 0U);
  }
}

}  // namespace
}  // namespace zipper
