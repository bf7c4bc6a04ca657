#include <gtest/gtest.h>

#include "history/chain.hpp"
#include "history/effect.hpp"
#include "history/reduce.hpp"
#include "history/story.hpp"

namespace zipper {
namespace {

TEST(Instant, OrdersDaysBeforeTheEpochToo) {
  EXPECT_EQ(day_of(end_of(-1)), -1);
  EXPECT_LT(end_of(-1), instant_at(0, 0));
  EXPECT_TRUE(is_imported(instant_at(kFirstDay, 0)));
  EXPECT_EQ(flat_end(flat_instant(kFirstDay, kOpenDay)), kOpenDay);
}

TEST(Resolve, ALateChangeSplitsEqualStates) {
  Story story;
  for (const auto& [day, value] : {std::pair{1, "a"}, {5, "a"}, {3, "b"}, {6, "a"}, {8, "-"}, {9, "a"}}) {
    story.see(story.batch(day), 7, end_of(day), value);
  }
  EXPECT_EQ(story.rows(7), "a 1-2, b 3-4, a 5-7, a 9-");
}

TEST(Resolve, ASequenceOutranksTheBatchAndASnapshotOutranksBoth) {
  Story story;
  const Tag early = story.batch(1);
  const Tag late = story.batch(2);
  const Tag snapshot = story.batch(2, true);
  story.see(early, 7, end_of(1), "high", 9);
  story.see(late, 7, end_of(1), "low", 1);
  story.see(late, 7, end_of(2), "delta", 99);
  story.see(snapshot, 7, end_of(2), "snapshot", 0);
  EXPECT_EQ(story.rows(7), "high 1-1, snapshot 2-");
}

TEST(Resolve, ASnapshotThatStoresNothingStillOverrulesADelta) {
  Story story;
  story.see(story.batch(1, true), 7, end_of(1), "a");
  story.batch(5, true);
  const Tag delta = story.batch(3);
  story.see(delta, 7, end_of(3), "b");
  story.see(delta, 8, end_of(3), "z");
  EXPECT_EQ(story.rows(7), "a 1-2, b 3-4, a 5-");
  EXPECT_EQ(story.rows(8), "z 3-4");
}

TEST(Resolve, ADayBetweenEqualImportedRowsStartsARowWhoeverWinsIt) {
  Story story;
  const Tag import = story.batch(5);
  const Tag delta = story.batch(5);
  story.see(import, 7, instant_at(1, 0), "a");
  story.see(import, 7, instant_at(5, 0), "a");
  story.see(delta, 7, end_of(5), "a");
  story.see(import, 8, instant_at(1, 0), "a");
  story.see(import, 8, instant_at(5, 0), "b");
  story.see(delta, 8, end_of(5), "a");
  EXPECT_EQ(story.rows(7), "a 1-4, a 5-");
  EXPECT_EQ(story.rows(8), "a 1-");
}

TEST(Reduce, KeepsTheFirstTwoRowsThatDifferUnlessItIsALog) {
  Story story;
  const Tag tag = story.batch(1);
  for (const char* value : {"a", "a", "b", "c"}) story.see(tag, 7, end_of(1), value, 5);
  story.see(tag, 7, end_of(1), "loses", 4);
  const Observations observations = story.observations();
  Events events = observations.events();
  reduce(observations, events, false);
  EXPECT_EQ(find_conflict(observations, events), std::pair(Row{0}, Row{2}));

  events = observations.events();
  reduce(observations, events, true);
  EXPECT_EQ(story.rows(observations, events, 7), "c 1-");
  EXPECT_FALSE(find_conflict(observations, events));
}

TEST(Chain, RepairsAndReportsEachKindOfFault) {
  Story story;
  const Tag tag = story.batch(0);
  story.see(tag, 7, flat_instant(1, kOpenDay), "a");
  story.see(tag, 7, flat_instant(3, 2), "backwards");
  story.see(tag, 7, flat_instant(4, 5), "b", 2);
  story.see(tag, 7, flat_instant(4, 5), "b", 2);
  story.see(tag, 7, flat_instant(4, 9), "older", 1);
  story.see(tag, 7, flat_instant(8, 8), "c");
  const Observations observations = story.observations();
  std::vector<std::pair<ChainFault::Kind, Row>> faults;
  const Events events = chain(observations, observations.events(),
                              [&](const ChainFault& fault) { faults.emplace_back(fault.kind, fault.row); });
  EXPECT_EQ(story.rows(observations, events, 7), "a 1-3, b 4-5, c 8-8");
  EXPECT_EQ(faults, (decltype(faults){{ChainFault::backwards, 1},
                                      {ChainFault::duplicate, 3},
                                      {ChainFault::superseded, 4},
                                      {ChainFault::overlap, 0}}));
}

TEST(Effect, ASnapshotIsCountedAgainstTheTableAndStoredAgainstTheLastSnapshot) {
  Story story;
  const Tag first = story.batch(1, true);
  const Tag delta = story.batch(2);
  const Tag second = story.batch(3, true);
  for (const int key : {1, 2, 3, 4}) story.see(first, key, end_of(1), "a");
  story.see(delta, 2, end_of(2), "b");
  story.see(second, 1, end_of(3), "a");
  story.see(second, 2, end_of(3), "a");
  story.see(second, 3, end_of(3), "a", 1);
  story.see(second, 5, end_of(3), "a");
  const Observations observations = story.observations();
  const Turn own = observations.order.turn_of(second);
  Events stored = observations.events();
  const Events batch = extract(stored, own);
  Effect effect(observations, stored, batch, own, std::nullopt);

  KeyCounts counts;
  effect.count(counts);
  EXPECT_EQ(std::tuple(counts.fresh, counts.changed, counts.unchanged, counts.deleted, counts.only_ignored),
            std::tuple(1, 1, 2, 1, 1));
  std::vector<int64_t> keys = values_of(
      observations.materialize(effect.difference(own, observations.order.turn_of(first), own), 6)[3]);
  std::ranges::sort(keys);
  EXPECT_EQ(keys, (std::vector<int64_t>{3, 4, 5}));
}

}  // namespace
}  // namespace zipper
