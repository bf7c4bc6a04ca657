#include <arrow/io/api.h>
#include <arrow/util/compression.h>

#include "formats/reading.hpp"

namespace zipper {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::Pair;
using FilesInput = InputTest;

std::string compressed(const std::string& text, arrow::Compression::type kind) {
  const auto codec = *arrow::util::Codec::Create(kind);
  const auto sink = *arrow::io::BufferOutputStream::Create();
  const auto stream = *arrow::io::CompressedOutputStream::Make(codec.get(), sink);
  EXPECT_TRUE(stream->Write(text).ok() && stream->Close().ok());
  return (*sink->Finish())->ToString();
}

TEST_F(FilesInput, MatchesColumnsAcrossADirectory) {
  write_file("in/a.csv", "id,name\n1,a\n");
  write_file("in/b/c.tsv", "Full Name\tID\nb\t2\n");
  write_file("in/d.jsonl", R"({"id":3})");
  write_file("in/e.csv", "");
  for (const char* hidden : {"in/_SUCCESS", "in/.a.crc", "in/f.csv.tmp", "in/_temporary/g.csv"})
    write_file(hidden, "x\ny\n");
  options.rename = {{"full name", "name"}};
  EXPECT_THAT(read({path("in")}), ElementsAre("id|name", "1|a", "2|b", "3|~"));
  write_file("in/h.csv", "id\n4\n");
  EXPECT_THAT(error_of([&] { read({path("in")}); }).value().what(),
              Says("h.csv", "'name'", "--missing-as-null"));
  context.missing_as_null = {"Name"};
  EXPECT_EQ(read({path("in")}).back(), "4|~");
  EXPECT_THAT(error_of([&] { read({path("none")}); }).value().what(), Says("none", "No such file"));
  write_file("empty/_SUCCESS", "");
  EXPECT_THAT(error_of([&] { read({path("empty")}); }).value().what(), Says("no data files"));
}

TEST_F(FilesInput, OffersPartitionDirectoriesAsColumns) {
  write_file("t/dt=2020-06-14/city=a%2Fb+c/000000_0", "1\1x\n");
  write_file("t/dt=2020-06-15/city=__HIVE_DEFAULT_PARTITION__/000000_0", "2\1y\n");
  context.table_columns = {"id", "dt", "v"};
  types["dt"] = Kind::date;
  EXPECT_THAT(read({path("t")}), ElementsAre("id|v|dt|city", "1|x|2020-06-14|a/b+c", "2|y|2020-06-15|~"));
  EXPECT_TRUE(Input::open(cluster, options, context)->columns()[2].from_path);
}

TEST_F(FilesInput, ReadsCompressedTextOnce) {
  std::string text = "id,v\n";
  Names expected = {"id|v"};
  for (int row = 0; row < 40'000; ++row) {
    text += std::format("{},张\n", row);
    expected.push_back(std::format("{}|张", row));
  }
  for (const auto kind : {arrow::Compression::GZIP, arrow::Compression::ZSTD, arrow::Compression::BZ2}) {
    const std::string two_streams =
        compressed(text.substr(0, 1001), kind) + compressed(text.substr(1001), kind);
    EXPECT_TRUE(read_text(two_streams, "part") == expected);
    EXPECT_THAT(refusal(two_streams.substr(0, two_streams.size() - 3), "part"), Says("cut short"));
  }
  EXPECT_THAT(refusal(compressed(text + "x\n", arrow::Compression::GZIP), "in.csv.gz"), Says("line 40002"));
}

TEST_F(FilesInput, DecodesOtherEncodings) {
  EXPECT_THAT(read_text("\xff\xfek\0\t\0v\0\r\0\n\0\x20\x5f\t\0x\0"s), ElementsAre("k|v", "张|x"));
  EXPECT_THAT(read_text("\xfe\xff\0k\0\n\x5f\x20"s), ElementsAre("k", "张"));
  EXPECT_THAT(refusal("k\0,\0v\0\n\0"s), Says("--encoding"));
  options.encoding = "gbk";
  std::string text = "k|v\n";
  for (int row = 0; row < 30'000; ++row) text += "\xd5\xc5|\x81|x\n";  // The second character ends in a bar.
  EXPECT_EQ(std::ranges::count(read_text(text), "张|亅x"), 30'000);
  EXPECT_THAT(refusal(text + "a|\xd5"), Says("line 30002, column v", "--encoding"));
  options.encoding = "gbk//IGNORE";
  EXPECT_THAT(refusal(text, "in.csv", Exit::usage), Says("--encoding"));
}

TEST_F(FilesInput, TellsHowToConvertOtherKindsOfFile) {
  EXPECT_THAT(refusal("PK\3\4rest", "users.xlsx"), Says("workbook", "CSV"));
  EXPECT_THAT(refusal("\x89LZO rest", "000000_0"), Says("LZO", "lzop"));
  EXPECT_THAT(read_text("ORCID,PAR1\n1,2\n"), ElementsAre("ORCID|PAR1", "1|2"));
}

TEST_F(FilesInput, SetsBadRowsAside) {
  types["id"] = types["n"] = Kind::int32;
  options.rejects = path("out/bad.csv");
  options.max_rejects = 4;
  const std::string text = "id,n\n1,1\n=2,x\n3\n4,4\n5,\"a\nb\"\n6,\"6\"x\n7,7";
  EXPECT_THAT(read_text(text), ElementsAre("id|n", "1|1", "4|4", "7|7"));
  EXPECT_THAT(counts, ElementsAre(Pair("rejected", 4)));
  options.max_rejects = 3;
  EXPECT_THAT(refusal(text), Says("--max-rejects", "line 3"));
  EXPECT_THAT(refusal("id,n\n1,\"x\n2,2\n"), Says("line 2", "quote"));
  options.rejects = path("in.csv");
  EXPECT_THAT(refusal(text, "in.csv", Exit::usage), Says("input files"));
  options = {};
  skipped = {"file", "problem"};
  EXPECT_THAT(read({path("out/bad.csv")}),
              ElementsAre("line|column|record", "3|id|'=2,x", "4|~|3", "6|n|5,\"a\nb\"", "8|n|6,\"6\"x"));
}

TEST_F(FilesInput, ReadsTheCompleteNewLinesOfAGrowingFile) {
  const std::string file = write_file("log/a.csv", "id,v\n1,a\n2,b\n3,");
  FileRange range = complete_lines(list_files({path("log")}).at(0), options);
  EXPECT_EQ(range.end, 13);
  EXPECT_EQ(complete_lines({file, 13, 15}, options).end, 13);
  context.ranges = {range};
  EXPECT_THAT(read({}), ElementsAre("id|v", "1|a", "2|b"));
  write_file("log/a.csv", "id,v\n1,a\n2,b\n3,c\n4\n5");
  context.ranges = {{file, 13, 17}};
  EXPECT_THAT(read({}), ElementsAre("id|v", "3|c"));
  context.ranges = {complete_lines({file, 17, 20}, options)};
  EXPECT_THAT(error_of([&] { read({}); }).value().what(), Says("line 5"));
}

class SmallChunkInput : public InputTest {
 protected:
  SmallChunkInput() : InputTest({.memory_bytes = 2 << 20}) {}
};

TEST_F(SmallChunkInput, BoundsChunksAndJoinsSmallFiles) {
  std::string text = "id\n";
  for (int row = 0; row < 500; ++row) text += "12345678\n";
  for (int file = 0; file < 100; ++file) write_file(std::format("in/{:03}.csv", file), text);
  options.paths = {path("in")};
  const auto input = Input::open(cluster, options, context);
  input->start({{0, Kind::int64}, {0}});
  int64_t chunks = 0;
  int64_t rows = 0;
  Origin last = -1;
  while (const auto chunk = input->next()) {
    EXPECT_LT(chunk->values.byte_size(), cluster.chunk_bytes());
    EXPECT_EQ(chunk->values[0].values<int64_t>()[0], 12345678);
    EXPECT_EQ(chunk->values[1].text(0), "12345678");
    for (const Origin origin : chunk->origin.values<Origin>()) EXPECT_LT(std::exchange(last, origin), origin);
    ++chunks;
    rows += std::ssize(chunk->values);
  }
  EXPECT_EQ(cluster.sum(rows), 50'000);
  EXPECT_LT(cluster.sum(chunks), 60);
  EXPECT_EQ(input->locate(cluster.max(last)), path("in/099.csv") + ", line 501");
}

}  // namespace
}  // namespace zipper
