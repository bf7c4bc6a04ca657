#include "store/transaction.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "base/fail.hpp"
#include "cluster/shuffle.hpp"
#include "cluster/slices.hpp"
#include "column/sort.hpp"
#include "store/directory.hpp"
#include "store/runs.hpp"
#include "support/columns.hpp"
#include "support/ranks.hpp"

namespace zipper {
namespace {

using testing::HasSubstr;

class TransactionTest : public RanksTest {
 protected:
  TransactionTest() : RanksTest({.memory_bytes = 2 << 20}) {}

  static StoredLayout layout() { return {{{0, Kind::int64}, {1, Kind::string}}, {0}}; }

  /// Writes the keys from 0 up to `count`, each with a text that barely compresses.
  Segment write_keys(Transaction& transaction, int64_t count) {
    std::vector<int64_t> keys;
    Texts texts;
    for (int64_t key = cluster.rank(); key < count; key += cluster.size()) {
      keys.push_back(key);
      texts.emplace_back(std::to_string(mix(key)));
    }
    Shuffle shuffle(cluster, Stripes::whole(cluster));
    shuffle.add({{hash_keys({{int_column(keys)}}), int_column(keys), text_column(texts)}});
    const auto writer = transaction.start_segment(layout());
    for_each_slice(cluster, shuffle.stripes(), shuffle.finish(),
                   [&](const Chunk& slice) { writer->append(slice_sorted(slice)); });
    writer->end_rows();
    return writer->finish({});
  }

  static Chunk slice_sorted(const Chunk& slice) { return take(slice, sort_by_hash(hashes_of(slice))); }

  void add_segment(Transaction& transaction, int64_t keys) {
    Version next = transaction.base();
    next.contents.segments = {write_keys(transaction, keys)};
    transaction.commit(next, "test");
  }

  void change(const std::function<void(Transaction&)>& body) {
    Transaction::run(cluster, table, Transaction::Mode::create, false, body);
  }

  int64_t count_keys(std::optional<int64_t> number = {}) {
    const Version version = load_version(cluster, table, number);
    int64_t rows = 0;
    for_each_slice(
        cluster, Stripes::whole(cluster),
        open_segments(cluster, version, version.contents.segments, layout()), [&](const Chunk& slice) {
          for (size_t row = 0; row < slice.size(); ++row)
            rows += slice[2].text(row) == std::to_string(mix(slice[1].values<int64_t>()[row])) ? 1 : 0;
        });
    return cluster.sum(rows);
  }

  std::string table = path("table");
};

TEST_F(TransactionTest, ASecondWriterInTheSameProcessIsTurnedAway) {
  change([&](Transaction& first) {
    const std::optional<Error> error = cluster.attempt([&] { change([](Transaction&) {}); });
    EXPECT_EQ(error.value_or(Error(Exit::ok, "")).code(), Exit::busy);
    add_segment(first, 10);
  });
  EXPECT_EQ(count_keys(), 10);
}

TEST_F(TransactionTest, EveryVersionKeepsItsOwnRows) {
  for (const int64_t keys : {100'000, 0, 1})
    change([&](Transaction& transaction) { add_segment(transaction, keys); });
  EXPECT_EQ(count_keys(1), 100'000);
  EXPECT_EQ(count_keys(2), 0);
  EXPECT_EQ(count_keys(), 1);
}

TEST_F(TransactionTest, AFailureOnOneRankLeavesNoFile) {
  const auto fail_after_writing = [&](Transaction& transaction) {
    write_keys(transaction, 10);
    const auto unfinished = transaction.start_segment(layout());
    if (cluster.rank() == cluster.size() - 1) fail(Exit::refused, "no");
    transaction.commit(transaction.base(), "never");
  };
  EXPECT_STREQ(error_of([&] { change(fail_after_writing); })->what(), "no");
  EXPECT_FALSE(std::filesystem::exists(table));
  change([&](Transaction& transaction) { add_segment(transaction, 5); });
  EXPECT_STREQ(error_of([&] { change(fail_after_writing); })->what(), "no");
  EXPECT_EQ(list_directory(segments_path(table)).size(), 1);
  EXPECT_EQ(count_keys(), 5);
}

// A process never conflicts with its own fcntl lock, so a nested transaction is a writer that the lock did
// not stop.
TEST_F(TransactionTest, AWriterWhoseVersionWasTakenAndVacuumedAwayStillLoses) {
  change([&](Transaction& transaction) { add_segment(transaction, 1); });
  const auto error = error_of([&] {
    change([&](Transaction& slow) {
      cluster.on_root([&] { std::filesystem::remove(table + "/lock"); });
      change([&](Transaction& fast) {
        add_segment(fast, 2);
        Version vacuumed = fast.base();
        vacuumed.ledger.oldest_kept = 3;
        fast.commit(vacuumed, "vacuum");
      });
      add_segment(slow, 3);
    });
  });
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), Exit::busy);
  EXPECT_EQ(count_keys(), 2);
  EXPECT_THAT(list_directory(versions_path(table)), testing::ElementsAre("00000003.json"));
  EXPECT_EQ(list_directory(segments_path(table)).size(), 1);
}

TEST_F(TransactionTest, AReaderThatLosesAFileToVacuumIsNotToldOfDamage) {
  change([&](Transaction& transaction) { add_segment(transaction, 1); });
  const Version first = load_version(cluster, table);
  change([&](Transaction& transaction) {
    Version next = transaction.base();
    next.contents.segments.clear();
    next.ledger.oldest_kept = 2;
    transaction.commit(next, "vacuum");
  });
  const auto error = error_of([&] { open_segments(cluster, first, first.contents.segments, layout()); });
  EXPECT_EQ(error->code(), Exit::system);
  EXPECT_THAT(error->what(), HasSubstr("vacuum"));
}

}  // namespace
}  // namespace zipper
