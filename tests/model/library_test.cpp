// What only a program that calls the library can do: give record batches, and take rows in a callback.

#include <arrow/record_batch.h>
#include <gmock/gmock.h>

#include <numeric>

#include "column/arrow.hpp"
#include "support/columns.hpp"
#include "support/ranks.hpp"
#include "zipper/session.hpp"

namespace zipper {
namespace {

class LibraryTest : public RanksTest {
 protected:
  /// Rank 1 has none. The others each have their own `batches` times `rows` ids, from 100 on.
  InputOptions ids(int64_t batches, int64_t rows, const std::string& note) const {
    const auto schema = to_arrow(Schema{{"id", Kind::int64}, {"note", Kind::string}});
    arrow::RecordBatchVector all;
    for (int64_t batch = 0; batch < batches && cluster.rank() != 1; ++batch) {
      std::vector<int64_t> keys(rows);
      std::iota(keys.begin(), keys.end(), 100 + (cluster.rank() * batches + batch) * rows);
      all.push_back(to_arrow(schema, {{int_column(keys), text_column(Texts(rows, note))}}));
    }
    return {.batches = arrow::RecordBatchReader::Make(all, schema).ValueOrDie()};
  }

  int64_t rows_after_rewrite(InputOptions batch) {
    int64_t rows = 0;
    session.run(Rewrite{
        .old = {.paths = {write_file("old.csv", "id,note,start_date,end_date\n1,a,2024-01-01,9999-12-31\n")}},
        .input = std::move(batch),
        .settings = {.key = {"id"}},
        .batch = {.date = "2024-01-02"},
        .output = {
            .sink = [&](const std::shared_ptr<arrow::RecordBatch>& some) { rows += some->num_rows(); }}});
    return cluster.sum(rows);
  }

  Session session{MPI_COMM_WORLD};
  int64_t senders = std::max(1, cluster.size() - 1);
};

TEST_F(LibraryTest, RewriteTakesEveryRecordBatch) {
  EXPECT_EQ(rows_after_rewrite(ids(1, 3, "b")), 1 + senders * 3);
  // More than is held for judging their size.
  EXPECT_EQ(rows_after_rewrite(ids(40, 100, std::string(10'000, 'b'))), 1 + senders * 4000);
}

TEST_F(LibraryTest, ManyRecordBatchesAreSpreadOverAllRanks) {
  const Summary summary = session.run(Init{.table = path("t"),
                                           .input = ids(30, 100, std::string(10'000, 'b')),
                                           .settings = {.key = {"id"}},
                                           .batch = {.date = "2024-01-01"}});
  EXPECT_THAT(summary.json, testing::ContainsRegex("\"skew\":1\\.[01]"));
}

TEST_F(LibraryTest, WhateverACallbackThrowsOnOneRankFailsAll) {
  session.run(Init{.table = path("t"),
                   .input = ids(1, 1, "a"),
                   .settings = {.key = {"id"}},
                   .batch = {.date = "2024-01-01"}});
  struct Foreign {};
  const auto refuse = [](const std::shared_ptr<arrow::RecordBatch>&) { throw Foreign(); };
  EXPECT_THROW(session.run(Export{.table = path("t"), .output = {.sink = refuse}}), Error);
}

}  // namespace
}  // namespace zipper
