#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "formats/input/limits.hpp"
#include "formats/reading.hpp"

namespace zipper {
namespace {

using testing::ElementsAre;
using CsvInput = InputTest;

TEST_F(CsvInput, KeepsTextAndTellsNullFromEmpty) {
  EXPECT_THAT(read_text("id,v\n007,\n1.10,\"\"\nNA,\\N\n x ,\"\\N\"\n5\" disk,\"a \"\"b\"\",\r\nc\""),
              ElementsAre("id|v", "007|~", "1.10|", "NA|~", " x |\\N", "5\" disk|a \"b\",\r\nc"));
  options.null_text = "null";
  EXPECT_THAT(read_text("id,v\n1,\n2,null\n3,\\N\n4,\"null\"\n"),
              ElementsAre("id|v", "1|", "2|~", "3|\\N", "4|null"));
}

TEST_F(CsvInput, ReadsFilesAsPeopleSaveThem) {
  for (const bool knows_key : {false, true}) {
    context.key = knows_key ? Names{"ID"} : Names{};
    for (const char* content :
         {"id;v\n1;a\n2;b\n", "id\tv\n1\ta\n2\tb", "id|v\r\n1|a\r\n2|b\r\n", "id,v\r1,a\r2,b\r",
          "id,v\r1,a\r2,b", "id,v\r\r\n1,a\r\r\n2,\"b\"\r\r\n",
          "\xef\xbb\xbf\"id\",\"v\"\r\n\"1\",\"a\"\r\n\"2\",\"b\"\r\n", " id , v \n1,a\n2,b\n",
          "\n\nid,v\n\n1,a\n  \n,\n2,b\n,,,\n\n", "sep=;\nid;v\n1;a\n2;b\n", "Users\nid,v\n1,a\n2,b\n",
          "Users,\n,\nid,v\n1,a\n2,b\n", "Users, by id\n\nid;v\n1;a\n2;b\n", "id,v,\n1,a,\n2,b,\n",
          ",id,v\n,1,a\n,2,b\n"}) {
      EXPECT_THAT(read_text(content), ElementsAre("id|v", "1|a", "2|b")) << printable(content);
    }
  }
}

TEST_F(CsvInput, TrimsValuesOnlyWhereEveryDelimiterIsPadded) {
  EXPECT_THAT(read_text("id, \"v\", w\n1, \" a, b\" , x \n2, 5\" disk,\n3, , \\N\n"),
              ElementsAre("id|v|w", "1| a, b|x", "2|5\" disk|~", "3|~|~"));
  EXPECT_THAT(read_text("id | v  \r1  | \"a\" \r22 | bcd\r"), ElementsAre("id|v", "1|a", "22|bcd"));
  EXPECT_THAT(read_text("id, v\n1,a \n2, b\n"), ElementsAre("id|v", "1|a ", "2| b"));
  EXPECT_THAT(read_text("id, v, w\n1, a,\"b\"\n"), ElementsAre("id|v|w", "1|a|b"));
  EXPECT_THAT(read_text("id,v\n1, a\n"), ElementsAre("id|v", "1| a"));
}

TEST_F(CsvInput, TakesNoRowForAHeaderOrATitle) {
  EXPECT_THAT(read_text("id\n\n1\n\na;b\n2\n3\n"), ElementsAre("id", "1", "a;b", "2", "3"));
  EXPECT_THAT(read_text("v\nx\n\"\"\n\"\"\n"), ElementsAre("v", "x", "", ""));
  EXPECT_THAT(read_text(",id\n0,7\n1,8\n"), ElementsAre("column1|id", "0|7", "1|8"));
  EXPECT_THAT(read_text("id,v\n"), ElementsAre("id|v"));
  EXPECT_THAT(read_text(""), ElementsAre(""));
  context.key = {"id"};
  EXPECT_THAT(read_text("k,v\n1,a\nid,b\n"), ElementsAre("k|v", "1|a", "id|b"));
  EXPECT_THAT(read_text("Keys\n\nid\n1\n"), ElementsAre("id", "1"));
  options.names = {"id", "v"};
  EXPECT_THAT(read_text("1;a,b,c\n2;d\n"), ElementsAre("id|v", "1|a,b,c", "2|d"));
}

TEST_F(CsvInput, NamesTheLineColumnValueAndRemedy) {
  types["n"] = Kind::int32;
  EXPECT_THAT(refusal("v,n\n\"a\nb\",1\nc,x\nd,y\n"), Says("in.csv, line 4, column n: 'x'", "--type"));
  EXPECT_THAT(refusal("v,n\na,1\nb\n"), Says("line 3", "1 field, not 2"));
  EXPECT_THAT(refusal("v,n\na,b,\n"), Says("line 2", "3 fields, not 2"));
  EXPECT_THAT(refusal("id,v\n2,\"x\n3,y\n"), Says("line 2, column v", "quote"));
  EXPECT_THAT(refusal("id,v\n2,\"x\n3,\"y\"\n"), Says("line 2, column v", "quote"));
  EXPECT_THAT(refusal("id,v\n1,a\n2,caf\xe9\n"), Says("line 3, column v: 'caf\\xe9'", "--encoding"));
  EXPECT_THAT(refusal("id,v\n1,a\nid,v\n2,b\n"), Says("line 3", "repeats"));
  EXPECT_THAT(refusal("id,v, V\n1,a,b\n"), Says("two columns", "'V'"));
  EXPECT_THAT(refusal("id,\"v\n1,a\n"), Says("quote"));
  std::string late = "id,\n";
  for (int row = 0; row < 100; ++row) late += "1,\n";
  EXPECT_THAT(refusal(late + "2,lost\n"), Says("line 102, column 2: 'lost'"));
  context.option_prefix = "old-";
  EXPECT_THAT(refusal("id,v\n1,\xff\n"), Says("--old-encoding"));
}

TEST_F(CsvInput, RefusesInputPastTheLimits) {
  options.rejects = path("bad.csv");
  EXPECT_THAT(refusal("id,v\n1,a\n2," + std::string(kMaxFieldBytes + 1, 'x') + "\n"),
              Says("line 3", "16.0 MiB"));
  EXPECT_THAT(refusal("id,v\n1,\"" + std::string(kMaxFieldBytes + 1, '\n')), Says("line 2", "quote"));
  EXPECT_THAT(refusal(std::string(kMaxColumns, ',') + "a\n"), Says("4,096 columns"));
}

// Blank lines at the end move each rank's boundary through every byte of the rows.
TEST_F(CsvInput, SplitsAtEveryOffset) {
  const std::string rows =
      "a,b\r\n\"\n\",\"\n\"\n5\" disk,\"x\"\",\n\"\"y\"\r\n张三,\"1,2\n3,4\n\"\n\"\",a\"\"\n";
  for (size_t padding = 0; padding < rows.size() * cluster.size(); ++padding) {
    ASSERT_THAT(read_text(std::string(padding / 7 % 2, '\n') + rows + std::string(padding, '\n')),
                ElementsAre("a|b", "\n|\n", "5\" disk|x\",\n\"y", "张三|1,2\n3,4\n", "|a\"\""));
  }
}

TEST_F(CsvInput, SplitsLargeFilesWhereQuotesMislead) {
  const auto check = [&](const std::string& row, const std::string& expected, size_t count) {
    std::string content = "a,b\n";
    for (size_t i = 0; i < count; ++i) content += row;
    const Names lines = read_text(content);
    EXPECT_EQ(lines.size(), count + 1);
    EXPECT_EQ(std::ranges::count(lines, expected), count);
  };
  check("\"\n\",\"\n\"\n", "\n|\n", 50'001);
  check("\"\",x\n", "|x", 70'001);
  check("5\" disk,x\n", "5\" disk|x", 30'001);
  std::string inner;
  for (int i = 0; i < 100'000; ++i) inner += "1,2\n";
  check("x,\"" + inner + "\"\n", "x|" + inner, 3);
}

TEST_F(CsvInput, ReadsRandomTablesBack) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  const Names parts = {"a", "\"", ",", "\n", "\r\n", " ", "张", "\\N", std::string(70, 'x')};
  std::string content = "n,a,b\n";
  Names expected = {"n|a|b"};
  for (int row = 0; row < 20'000; ++row) {
    content += std::to_string(row);
    expected.push_back(std::to_string(row));
    for (int column = 0; column < 2; ++column) {
      std::string value;
      for (auto count = random() % 4; count > 0; --count) value += parts[random() % parts.size()];
      const bool bare = value.find_first_of(",\n\\") == std::string::npos && !value.starts_with('"');
      content += bare ? "," + value : (std::ostringstream() << ',' << std::quoted(value, '"', '"')).str();
      expected.back() += "|" + (value.empty() ? "~" : value);
    }
    content += random() % 2 == 0 ? "\n" : "\r\n";
  }
  types["n"] = Kind::int64;
  EXPECT_TRUE(read_text(content) == expected);
}

TEST_F(CsvInput, GivesTheValuesOfCsvSpectrum) {
  const auto data = std::filesystem::path(ZIPPER_SOURCE_DIR) / "../shared/data/csv-spectrum";
  if (!std::filesystem::exists(data)) GTEST_SKIP() << "csv-spectrum is absent";
  std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(data), {});
  std::ranges::sort(files);
  std::erase_if(files, [](const auto& file) { return file.extension() != ".json"; });
  ASSERT_EQ(files.size(), 11);
  for (auto file : files) {
    Names expected(1);
    for (const auto& record : nlohmann::ordered_json::parse(std::ifstream(file))) {
      Names names;
      Names values;
      for (const auto& [name, value] : record.items()) {
        names.push_back(name);
        values.push_back(value);
      }
      expected[0] = join(names, "|");
      expected.push_back(join(values, "|"));
    }
    EXPECT_EQ(read({file.replace_extension(".csv")}), expected) << file;
  }
}

TEST_F(CsvInput, ReadsHiveTextWithNoQuotingOrHeader) {
  EXPECT_THAT(refusal("1\1a\n", "000000_0"), Says("--names"));
  context.table_columns = {"id", "v"};
  EXPECT_THAT(read_text("1\1\"a\n2\1\n3\1\\N\n\n", "000000_0"), ElementsAre("id|v", "1|\"a", "2|", "3|~"));
  EXPECT_THAT(refusal("1\1a\n\n2\1b\n", "000000_0"), Says("line 2", "newline"));
  EXPECT_THAT(read_text("1\1a" + std::string(300'000, '\n'), "000000_0"), ElementsAre("id|v", "1|a"));
  options.format = "hive";
  options.delimiter = "\\t";
  options.names = {"v", "id"};
  EXPECT_THAT(read_text("a,b\t1\n"), ElementsAre("v|id", "a,b|1"));
}

}  // namespace
}  // namespace zipper
