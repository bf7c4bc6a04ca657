#include <arrow/record_batch.h>

#include <cmath>

#include "base/fail.hpp"
#include "formats/output/aligned.hpp"
#include "support/columns.hpp"
#include "writing.hpp"

namespace zipper {
namespace {

namespace fs = std::filesystem;

class Outputs : public OutputTest {
 protected:
  Outputs() : OutputTest({.memory_bytes = 2 << 20}) {
    layout = {.schema = {{"id", Kind::int64},
                         {"name", Kind::string},
                         {"start_date", Kind::date},
                         {"end_date", Kind::date}},
              .start_column = 2,
              .end_column = 3};
  }

  Chunk one_column(const Column& column) {
    layout = {.schema = {{"v", column.type()}}};
    return {{column}};
  }

  const Chunk users{{int_column({1, 2, 2}), text_column({"张三", std::nullopt, "b"}),
                     Column::of<Day>(Kind::date, {0, 0, 2}),
                     Column::of<Day>(Kind::date, {kOpenDay, 1, kOpenDay})}};
};

TEST_F(Outputs, CsvQuotesOnlyWhatNeedsIt) {
  layout = {.schema = {{"a", Kind::string}, {"b", Kind::string}}};
  const Chunk rows{{text_column({"=1+1", "", "x,y", std::nullopt, " ", "a", "a\\b"}),
                    text_column({std::nullopt, "\\N", "5\"\n", std::nullopt, std::nullopt, "b", "NULL"})}};
  EXPECT_EQ(content_of(write("a.csv", rows)),
            "a,b\n=1+1,\n\"\",\"\\N\"\n\"x,y\",\"5\"\"\n\"\n\\N,\n\" \",\n\"a\",\"b\"\na\\b,NULL\n");
}

TEST_F(Outputs, ADelimiterThatDatesHoldIsQuoted) {
  output.delimiter = "-";
  EXPECT_EQ(content_of(write("a.csv", one_column(Column::of<Day>(Kind::date, {0})))), "v\n\"1970-01-01\"\n");
}

TEST_F(Outputs, TextSpellsTheOpenEnd) {
  layout.open_end = "null";
  EXPECT_EQ(content_of(write("a.hive", users.slice(0, 2))),
            "1\1张三\0011970-01-01\1\\N\n2\1\\N\0011970-01-01\0011970-01-02\n");
  layout.open_end = "99991231";
  EXPECT_EQ(content_of(write("a.jsonl", users.slice(0, 1))),
            R"({"id":1,"name":"张三","start_date":"1970-01-01","end_date":"99991231"})"
            "\n");
}

TEST_F(Outputs, TypedFilesRecordTheOpenEndAndSpellItOnRequest) {
  layout.open_end = "9999-99-99";
  for (const std::string name : {"a.h5", "a.parquet", "a.orc"}) {
    for (const bool as_text : {false, true}) {
      output.dates_as_text = as_text;
      EXPECT_EQ(read({write(name, users)})[1],
                std::string("1|张三|1970-01-01|") + (as_text ? "9999-99-99" : "9999-12-31"));
      const auto input = Input::open(cluster, options, context);
      EXPECT_EQ(input->open_end(), "9999-99-99");
      EXPECT_EQ(input->columns()[2].type, as_text ? Kind::string : Kind::date);
    }
  }
}

TEST_F(Outputs, AValueThatTheFormatCannotHoldIsRefusedAndNothingIsLeft) {
  const auto refusal = [&](const std::string& name, const Column& column) {
    return write_error(name, one_column(column), Exit::refused);
  };
  EXPECT_THAT(refusal("a.hive", text_column({"a", "b\nc"})), Says("'v'", "b\\nc", "line break"));
  EXPECT_THAT(refusal("a.hive", text_column({"b\1c"})), Says("--output-delimiter"));
  EXPECT_THAT(refusal("a.hive/", text_column({"\\N"})), Says("NULL"));
  EXPECT_THAT(refusal("a.jsonl", Column::of<double>(Kind::float64, {1, NAN})), Says("NaN"));
  EXPECT_THAT(refusal("a.csv", Column::of<Day>(Kind::date, {kFirstDay - 1})), Says("0000-12-31"));
  EXPECT_THAT(refusal("a.orc", Column::of<int64_t>(Kind::timestamp, {-500'000})), Says("23:59:59.5"));
  EXPECT_EQ(listing(), "");
}

TEST_F(Outputs, WrongUsageIsNamed) {
  EXPECT_THAT(write_error("a.xlsx", users, Exit::usage), Says("--format"));
  write_file("d/x", "");
  EXPECT_THAT(write_error("d", users, Exit::usage), Says("is a directory"));
  EXPECT_THAT(write_error("d/x/", users, Exit::usage), Says("is a file"));
  output.partition_by = "dt=end_dat";
  EXPECT_THAT(write_error("a.csv", users, Exit::usage), Says("ends with /"));
  EXPECT_THAT(write_error("a/", users, Exit::usage), Says("did you mean 'end_date'"));
  output = {.format = "parqet"};
  EXPECT_THAT(write_error("a", users, Exit::usage), Says("did you mean 'parquet'"));
}

TEST_F(Outputs, AFailureKeepsTheOldOutput) {
  for (const std::string name : {"a.csv", "a.h5", "a.parquet", "b.h5/"}) {
    const Names old = read({write(name, users)});
    const std::string before = listing();
    EXPECT_TRUE(error_of([&] {
      const auto writer = Output::open(cluster, output, layout);
      writer->append(users);
      writer->end_round();
      if (cluster.rank() == cluster.size() / 2) fail(Exit::refused, "no");
      writer->commit();
    }));
    EXPECT_EQ(listing(), before);
    EXPECT_EQ(read({output.path}), old);
  }
}

TEST_F(Outputs, PermissionsAndLinksAreKept) {
  write_file("real.csv", "old");
  cluster.on_root([&] {
    fs::permissions(path("real.csv"), fs::perms::owner_read);
    fs::create_symlink("real.csv", path("link.csv"));
  });
  write("link.csv", users);
  EXPECT_TRUE(fs::is_symlink(path("link.csv")));
  EXPECT_THAT(content_of(path("real.csv")), testing::StartsWith("id,name"));
  EXPECT_EQ(fs::status(path("real.csv")).permissions(), fs::perms::owner_read);
}

TEST_F(Outputs, ARerunRemovesWhatWasAbandonedAndSparesALiveWriter) {
  output.path = path("a.csv");
  auto live = Output::open(cluster, output, layout);
  const std::string staged = listing();
  write_file(staged + "0/a.csv-1.lock", "");
  write("a.csv", users);
  EXPECT_EQ(listing(), staged + " a.csv");
  live->commit();
  live.reset();
  EXPECT_EQ(listing(), "a.csv");
  EXPECT_EQ(content_of(path("a.csv")), "id,name,start_date,end_date\n");
}

TEST_F(Outputs, ARerunPutsBackADirectoryThatWasCaughtBetweenTwoRenames) {
  output.path = path("out/");
  auto writer = Output::open(cluster, output, layout);
  const std::string staged = listing();
  writer.reset();
  write_file(staged + "/replaced/.zipper-parts", "");
  Output::open(cluster, output, layout);
  EXPECT_EQ(listing(), "out");
}

TEST_F(Outputs, PartsReplaceOnlyWhatZipperWrote) {
  write("out/", users, 3);
  EXPECT_EQ(read({write("out/", users.slice(0, 1))}).size(), 2);
  write_file("out/notes.txt", "mine");
  EXPECT_THAT(write_error("out/", users, Exit::usage), Says("notes.txt"));
  write_file("other/part-00000-00000.csv", "mine");
  EXPECT_THAT(write_error("other/", users, Exit::usage), Says("did not write"));
  EXPECT_EQ(listing(), "other out");
}

TEST_F(Outputs, OpenRowsHaveTheirOwnPartition) {
  layout.open_end = "9999-99-99";
  output.partition_by = "dt=end_date";
  write("out.parquet/", users);
  EXPECT_EQ(listing("out.parquet"), ".zipper-parts dt=1970-01-02 dt=9999-99-99");
  EXPECT_THAT(read({output.path}), testing::UnorderedElementsAre("id|name|start_date|end_date|dt",
                                                                 "2|~|1970-01-01|1970-01-02|1970-01-02",
                                                                 "1|张三|1970-01-01|9999-12-31|9999-99-99",
                                                                 "2|b|1970-01-03|9999-12-31|9999-99-99"));
}

TEST_F(Outputs, PartitionValuesAreSafeInPathsAndReadBack) {
  layout = {.schema = {{"id", Kind::int64}, {"v", Kind::string}}};
  output.partition_by = "v";
  const Texts values = {"../../x", std::nullopt, "__HIVE_DEFAULT_PARTITION__", "a b%41*", "", "x.tmp"};
  write("out/", {{int_column({1, 2, 3, 4, 5, 6}), text_column(values)}});
  EXPECT_THAT(listing("out"), Says("v=..%2F..%2Fx", "v=a%20b%2541%2A"));
  EXPECT_THAT(read({output.path}),
              testing::UnorderedElementsAre("id|v", "1|../../x", "2|~", "3|__HIVE_DEFAULT_PARTITION__",
                                            "4|a b%41*", "5|", "6|x.tmp"));
  EXPECT_THAT(write_error("out/", {{int_column({1}), text_column({std::string(300, 'a')})}}, Exit::refused),
              Says("too long"));
}

TEST_F(Outputs, ManyPartitionsSpillAndStillMakeOnePartARank) {
  constexpr int64_t kRows = 90'000;
  layout = {.schema = {{"id", Kind::int64}, {"group", Kind::int64}}};
  std::vector<int64_t> ids, groups;
  Names expected = {"id|group|g"};
  for (int64_t id = 0; id < kRows; ++id) {
    ids.push_back(id);
    groups.push_back(id % 100);
    expected.push_back(std::format("{0}|{1}|{1}", id, id % 100));
  }
  output.partition_by = "g=group";
  Names found = read({write("out/", {{int_column(ids), int_column(groups)}})});
  EXPECT_GT(cluster.meter().bytes_spilled, 0);
  EXPECT_EQ(std::ranges::count(listing("out/g=7"), ' '), cluster.size() - 1);
  std::ranges::sort(found);
  std::ranges::sort(expected);
  EXPECT_TRUE(found == expected);
}

TEST_F(Outputs, RecordBatchesGoOutAndComeBack) {
  arrow::RecordBatchVector batches;
  output.sink = [&](const std::shared_ptr<arrow::RecordBatch>& batch) { batches.push_back(batch); };
  write("", users);
  const auto schema = arrow::schema({{"id", arrow::int64()},
                                     {"name", arrow::utf8()},
                                     {"start_date", arrow::date32()},
                                     {"end_date", arrow::date32()}});
  options.batches = arrow::RecordBatchReader::Make(batches, schema).ValueOrDie();
  EXPECT_EQ(read({}), (Names{"id|name|start_date|end_date", "1|张三|1970-01-01|9999-12-31",
                             "2|~|1970-01-01|1970-01-02", "2|b|1970-01-03|9999-12-31"}));
}

TEST_F(Outputs, ADamagedTypedFileIsRefusedByName) {
  for (const std::string name : {"a.h5", "a.parquet", "a.orc"}) {
    const std::string whole = content_of(write(name, users));
    EXPECT_THAT(refusal(whole.substr(0, whole.size() - 9), name), Says(name));
  }
}

TEST_F(Outputs, NoChangedByteInATypedFileDoesWorseThanARefusal) {
  for (const std::string name : {"a.h5", "a.parquet", "a.orc"}) {
    const std::string whole = content_of(write(name, users));
    size_t refusals = 0;
    for (size_t at = 8; at < whole.size(); at += 11) {
      for (const char bits : {'\x01', '\x84'}) {
        std::string changed = whole;
        changed[at] ^= bits;
        refusals += refusal(changed, name).starts_with("no error") ? 0 : 1;
      }
    }
    EXPECT_GT(refusals, whole.size() / 44) << name;
  }
}

TEST_F(Outputs, SparksInt96GivesItsKnownValues) {
  const std::string file = ZIPPER_SOURCE_DIR "/../shared/data/parquet/int96_from_spark.parquet";
  if (!fs::exists(file)) GTEST_SKIP() << file << " is absent";
  EXPECT_EQ(read({file}),
            (Names{"a", "2024-01-01 20:34:56.123456", "2024-01-01 01:00:00", "9999-12-31 03:00:00",
                   "2024-12-30 23:00:00", "~", "290000-12-30 23:00:00"}));
}

TEST_F(Outputs, ATerminalGetsAlignedEscapedRows) {
  Chunk rows = users;
  rows.columns[1] = text_column({"张三", std::nullopt, "\033[2J"});
  EXPECT_EQ(AlignedTable(layout, false).render(rows),
            "id  name     start_date  end_date\n"
            "--  -------  ----------  ----------\n"
            " 1  张三     1970-01-01  9999-12-31\n"
            " 2  NULL     1970-01-01  1970-01-02\n"
            " 2  \\x1b[2J  1970-01-03  9999-12-31\n");
}

TEST_F(Outputs, AHistoryShowsATimelineAndWhatChanged) {
  layout.timeline_key_columns = {0};
  EXPECT_EQ(AlignedTable(layout, false).render(users),
            "id  name  start_date  end_date\n"
            "--  ----  ----------  ----------\n"
            " 1  张三  1970-01-01  9999-12-31  ━━━━━━━━━━━━━━━━━━━━━━━━▶\n"
            " 2  NULL  1970-01-01  1970-01-02  ━━━━━━━━━━━━━━━━\n"
            " 2  *b    1970-01-03  9999-12-31                  ━━━━━━━━▶\n");
  EXPECT_THAT(AlignedTable(layout, true).render(users), Says("\033[1;33m*b\033[0m"));
}

}  // namespace
}  // namespace zipper
