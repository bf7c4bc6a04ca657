#include "cli/launcher/command_line.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "cli/request/invocation.hpp"

namespace zipper::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Takes the way of a real run: the launcher's reading, the arguments of the rank program, and its reading.
std::unique_ptr<Invocation> invoke(Names arguments, const std::string& job = "") {
  const std::string path = testing::TempDir() + random_token() + ".toml";
  if (!job.empty()) {
    std::ofstream(path) << job;
    arguments.insert(arguments.begin() + 1, {"--job", path});
  }
  const std::shared_ptr<void> cleanup(nullptr, [&](void*) { std::filesystem::remove(path); });
  Names words = to_arguments(read_command_line(arguments));
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  const Request request = from_arguments(pointers);
  auto invocation = std::make_unique<Invocation>(request.command);
  invocation->fill(request.settings);
  return invocation;
}

template <class Kind>
Kind parse(const Names& arguments, const std::string& job = "") {
  return std::get<Kind>(invoke(arguments, job)->command);
}

std::string refusal(const Names& arguments, const std::string& job = "") {
  try {
    invoke(arguments, job);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), Exit::usage);
    return error.what();
  }
  return "accepted";
}

TEST(CommandLine, TakesOptionsBetweenArguments) {
  const auto init =
      parse<Init>({"init", "--key", "shop id, 编号", "t", "--date=2024-01-01", "a.csv", "b.csv"});
  EXPECT_EQ(init.table, "t");
  EXPECT_EQ(init.input.paths, (Names{"a.csv", "b.csv"}));
  EXPECT_EQ(init.settings.key, (Names{"shop id", "编号"}));
  EXPECT_EQ(init.batch.date, "2024-01-01");
}

TEST(CommandLine, CutsPairsOnlyBetweenPairs) {
  const auto alter = parse<Alter>({"alter", "t", "--type", "price:decimal(10,2),n:int32", "--type",
                                   "time: start:date", "--rename", "last, first:name"});
  EXPECT_EQ(alter.types, (Pairs{{"price", "decimal(10,2)"}, {"n", "int32"}, {"time: start", "date"}}));
  EXPECT_EQ(alter.rename, (Pairs{{"last, first", "name"}}));
  EXPECT_THAT(refusal({"alter", "t", "--type", "price"}), HasSubstr("COL:TYPE"));
}

TEST(CommandLine, KeepsKeysAsTyped) {
  const Names keys = {"-5", "[1,2]", "a,b", "", "x=y;", "--json", "--"};
  Names arguments = {"history", "t", keys[0], keys[1], keys[2], keys[3], keys[4], "--", keys[5], keys[6]};
  EXPECT_EQ(parse<History>(arguments).keys, keys);
}

TEST(CommandLine, TellsEmptyFromAbsent) {
  const auto merge = parse<Merge>({"merge", "t", "a", "--date", "d", "--ignore", "", "--null", ""});
  EXPECT_EQ(merge.settings.ignore, Names{});
  EXPECT_EQ(merge.input.null_text, "");
  EXPECT_EQ(merge.settings.effective, std::nullopt);
}

TEST(CommandLine, KeepsTheThreeFormatsOfRewriteApart) {
  const auto rewrite =
      parse<Rewrite>({"rewrite", "old", "a", "b", "--key", "id", "--date", "d", "--old-format", "hive",
                      "--input-format", "jsonl", "--format", "orc", "-o", "new"});
  EXPECT_EQ(rewrite.old.paths, Names{"old"});
  EXPECT_EQ(rewrite.input.paths, (Names{"a", "b"}));
  EXPECT_EQ((Names{rewrite.old.format, rewrite.input.format, rewrite.output.format}),
            (Names{"hive", "jsonl", "orc"}));
}

TEST(CommandLine, ReadsSizes) {
  EXPECT_EQ(invoke({"info", "t", "--memory", "1.5G"})->memory_bytes, 3 << 29);
  EXPECT_EQ(invoke({"info", "t", "--memory", "64 mib"})->memory_bytes, 64 << 20);
  for (const std::string size : {"0", "-1G", "lots", "1X", "nan", "1e30"}) {
    EXPECT_THAT(refusal({"info", "t", "--memory", size}), HasSubstr("512M")) << size;
  }
}

TEST(CommandLine, ExplainsMistakes) {
  EXPECT_THAT(refusal({"mrege"}), HasSubstr("did you mean 'merge'"));
  EXPECT_THAT(refusal({"export", "t", "--asof", "d"}), HasSubstr("did you mean '--as-of'"));
  EXPECT_THAT(refusal({"merge", "t", "a", "--format", "csv"}), HasSubstr("did you mean '--input-format'"));
  EXPECT_THAT(refusal({"merge", "t", "a"}), HasSubstr("needs --date"));
  EXPECT_THAT(refusal({"merge", "t", "--date", "d"}), HasSubstr("needs INPUT"));
  EXPECT_THAT(refusal({"info", ""}), HasSubstr("needs TABLE"));
  EXPECT_THAT(refusal({"info", "t", "u"}), HasSubstr("unexpected argument 'u'"));
  EXPECT_THAT(refusal({"restore", "t", "2x"}), HasSubstr("whole number"));
  EXPECT_THAT(refusal({"info", "t", "-n", "0"}), HasSubstr("-n takes"));
}

TEST(CommandLine, AcceptsEveryExampleInTheHelp) {
  for (const Entry& entry : catalogue()) {
    Names arguments = {std::string(entry.name)};
    std::istringstream words{std::string(entry.example)};
    for (std::string word; words >> std::quoted(word, '\'');) {
      if (word == "--job") break;
      arguments.push_back(word);
    }
    EXPECT_EQ(refusal(arguments), "accepted") << entry.name;
  }
}

constexpr auto kJob = R"(
table = "users"
key = ["a,b", "c"]
date = 2024-01-01
delimiter = "|"
open_end = 99991231
snapshot = true
[type]
z = "int32"
y = "date"
[rename]
old = "new"
[merge]
date = "2024-01-02"
[merge.type]
x = "bool"
[export]
as-of = 2024-01-03
)";

TEST(JobFile, GivesAnyOption) {
  const auto init = parse<Init>({"init", "t", "a"}, kJob);
  EXPECT_EQ(init.table, "t");
  EXPECT_EQ(init.settings.key, (Names{"a,b", "c"}));
  EXPECT_EQ(init.batch.date, "2024-01-01");
  EXPECT_EQ(init.settings.open_end, "99991231");
  EXPECT_TRUE(init.batch.snapshot);
  EXPECT_EQ(init.settings.types, (Pairs{{"z", "int32"}, {"y", "date"}}));
}

TEST(JobFile, LetsFlagsAndThenSectionsWin) {
  const auto merge =
      parse<Merge>({"merge", "t", "a", "--key", "k", "--type", "Z:int64", "--snapshot=false"}, kJob);
  EXPECT_EQ(merge.batch.date, "2024-01-02");
  EXPECT_EQ(merge.settings.key, Names{"k"});
  EXPECT_FALSE(merge.batch.snapshot);
  EXPECT_EQ(merge.settings.types, (Pairs{{"y", "date"}, {"x", "bool"}, {"Z", "int64"}}));
}

TEST(JobFile, KeepsInputKeysFromOtherCommands) {
  const auto exported = parse<Export>({"export"}, kJob);
  EXPECT_EQ(exported.table, "users");
  EXPECT_EQ(exported.as_of, "2024-01-03");
  EXPECT_EQ(exported.output.delimiter, "");
  const auto alter = parse<Alter>({"alter", "--drop", "c"}, kJob);
  EXPECT_EQ(alter.types, Pairs{});
  EXPECT_EQ(alter.rename, Pairs{});
  EXPECT_EQ(parse<Erase>({"erase", "t"}, "key-values = [1]\nwhere = 'a=b'").keys, Names{});
}

TEST(JobFile, NamesTheLineOfAMistake) {
  EXPECT_THAT(refusal({"info", "t"}, "\nsnapshto = true"),
              AllOf(HasSubstr("line 2"), HasSubstr("'snapshot'")));
  EXPECT_THAT(refusal({"info", "t"}, "[export]\nkey = 'id'"), HasSubstr("'key' in [export]"));
  EXPECT_THAT(refusal({"info", "t"}, "[mrege]"), HasSubstr("did you mean 'merge'"));
  EXPECT_THAT(refusal({"info", "t"}, "key = id"), AllOf(HasSubstr("line 1"), HasSubstr("TOML")));
  EXPECT_THAT(refusal({"info", "t"}, "scratch = [1, 2]"), HasSubstr("single value"));
  EXPECT_THAT(refusal({"info", "t", "--job", "/no/such.toml"}), HasSubstr("No such file"));
  EXPECT_THAT(refusal({"info", "t", "--job", "/dev/zero"}), HasSubstr("larger than"));
}

}  // namespace
}  // namespace zipper::cli
