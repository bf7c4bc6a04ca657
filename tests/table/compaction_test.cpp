#include "table/compaction.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace zipper {
namespace {

TEST(Compaction, SegmentsAndRewritingGrowLogarithmically) {
  for (const int64_t daily_bytes : {int64_t{100}, int64_t{1} << 20, int64_t{13} << 20, int64_t{5} << 30}) {
    Contents contents;
    contents.segments.push_back({.memory_bytes = 100 * daily_bytes});
    int64_t rewritten_bytes = 0;
    constexpr int kDays = 3650;
    for (int day = 1; day <= kDays; ++day) {
      contents.segments.push_back({.memory_bytes = daily_bytes});
      const std::vector<size_t> due = segments_due(contents);
      Segment folded;
      for (auto index = due.rbegin(); index != due.rend(); ++index) {
        folded.memory_bytes += contents.segments[*index].memory_bytes;
        contents.segments.erase(contents.segments.begin() + *index);
      }
      if (!due.empty()) contents.segments.push_back(folded);
      rewritten_bytes += folded.memory_bytes;
      ASSERT_LE(contents.segments.size(), 8 + 1.5 * std::log2(day)) << day;
    }
    // Segments under 4 MiB are folded again and again, which costs less than opening them would.
    EXPECT_LE(rewritten_bytes, kDays * (6 * daily_bytes + (4 << 20) / 7));
  }
}

TEST(Compaction, AMostlyDeadSegmentIsDueAlone) {
  Contents contents;
  contents.segments.push_back(
      {.batches = {{.tag = 0, .stored_rows = 6}, {.tag = 1, .stored_rows = 4}}, .rows = 10});
  contents.dead_tags = {1};
  EXPECT_TRUE(segments_due(contents).empty());
  contents.dead_tags = {0};
  EXPECT_EQ(segments_due(contents), std::vector<size_t>{0});
}

}  // namespace
}  // namespace zipper
