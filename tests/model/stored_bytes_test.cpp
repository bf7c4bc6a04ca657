// What the bytes of a table directory hold after `erase`, and what reading makes of every damaged one.

#include <gmock/gmock.h>

#include <filesystem>
#include <format>
#include <fstream>
#include <sstream>

#include "column/format.hpp"
#include "model/subject.hpp"
#include "store/directory.hpp"
#include "store/segment_reader.hpp"
#include "support/ranks.hpp"

namespace zipper::model {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

std::string content_of(const std::string& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

class StoredBytesTest : public RanksTest {
 protected:
  StoredBytesTest() { subject.reset(); }

  /// Each value of the key `secret` holds that word too.
  InputOptions people(int count, const std::string& stamp, const std::string& more_header = "") {
    std::string csv = "id,mail" + more_header + "\n";
    for (int number = 0; number < count; ++number) {
      const std::string id = number == 1 ? "secret" : std::format("public{}", number);
      csv += std::format("{0},{1}-{0}{2}\n", id, stamp, more_header.empty() ? "" : ",old-" + id);
    }
    return subject.input("input.csv", csv);
  }

  std::string rows(std::optional<int64_t> version = {}) {
    subject.run("export", Export{.table = table, .version = version, .output = subject.output()});
    return subject.written();
  }

  /// The bytes of every file, and every value of every block. A segment that cannot be decoded fails the
  /// test.
  std::string everything() {
    const Version version = load_all_segments(cluster, load_version(cluster, table));
    std::vector<Segment> segments = version.contents.segments;
    if (version.ledger.erased) segments.push_back(*version.ledger.erased);
    std::string text;
    Names decoded;
    for (const Segment& segment : segments) {
      const SegmentReader reader(cluster, version, segment);
      decoded.push_back(segment.file.name);
      for (size_t block = 0; block < reader.blocks().size(); ++block) {
        const Chunk chunk = reader.read(block, segment.layout);
        for (const Column& column : chunk.columns) {
          for (size_t row = 0; row < column.size(); ++row) text += to_text(column, row) + "\n";
        }
      }
    }
    EXPECT_THAT(list_directory(segments_path(table)), testing::IsSubsetOf(decoded));
    for (const auto& entry : fs::recursive_directory_iterator(table)) {
      if (entry.is_regular_file()) text += content_of(entry.path());
    }
    cluster.agree();
    return text;
  }

  void expect_named_or_harmless(const std::string& file, const std::string& damaged,
                                const std::string& right) {
    cluster.on_root([&] { std::ofstream(file) << damaged; });
    const Reply reply = subject.attempt("export", Export{.table = table, .output = subject.output()});
    if (!reply.error) {
      EXPECT_EQ(subject.written(), right);
      return;
    }
    EXPECT_EQ(reply.error->code(), Exit::damaged) << reply.error->what();
    EXPECT_THAT(reply.error->what(), HasSubstr(fs::path(file).filename().string()));
  }

  Subject subject{cluster, path("work")};
  std::string table = subject.path("table");
};

TEST_F(StoredBytesTest, EraseLeavesNoValueOfTheKeyInAnyBlock) {
  constexpr int kPeople = 3000;
  subject.squeeze(true);
  subject.run("init",
              Init{table, people(kPeople, "first", ",phone"), {.key = {"id"}}, {.date = "2024-01-01"}});
  subject.run("drop", Alter{.table = table, .drop = {"phone"}});
  subject.run("snapshot",
              Merge{table, people(kPeople, "whole"), {}, {.date = "2024-01-05", .snapshot = true}});
  subject.run("delta", Merge{table, people(9, "replaced"), {}, {.date = "2024-01-03"}});
  subject.run("compact", Compact{table});
  subject.run("replace", Merge{table, people(9, "final"), {}, {.date = "2024-01-03", .replace = true}});
  subject.run("delta", Merge{table, people(9, "undone"), {}, {.date = "2024-01-09"}});
  const int64_t last = subject.run("rollback", Rollback{table, "2024-01-08"}).numbers.at("version");
  // As a killed merge leaves it.
  write_file(std::format("work/table/segments/{}.h5.tmp", unique_name(last + 1)), "secret");

  Names expected;
  for (int64_t version = 1; version <= last; ++version) {
    expected.emplace_back();
    for (const std::string& line : split(rows(version), '\n')) {
      if (!line.empty() && !line.starts_with("secret")) expected.back() += line + "\n";
    }
  }
  subject.run("erase", Erase{table, {"secret"}});

  const std::string stored = everything();
  EXPECT_EQ(stored.find("secret"), std::string::npos);
  for (const char* value :
       {"old-public2\n", "replaced-public2\n", "undone-public2\n", "whole-public2999\n"}) {
    EXPECT_NE(stored.find(value), std::string::npos) << "the search cannot see " << value;
  }
  for (int64_t version = 1; version <= last; ++version)
    require_same_rows(rows(version), expected[version - 1]);

  subject.run("delta", Merge{table, people(9, "later"), {}, {.date = "2024-01-10"}});
  EXPECT_EQ(everything().find("secret"), std::string::npos);
  EXPECT_THAT(rows(), Not(HasSubstr("secret")));
}

TEST_F(StoredBytesTest, NoFlippedBitOrTruncationGivesWrongRows) {
  subject.run("init", Init{table, people(5, "first"), {.key = {"id"}}, {.date = "2024-01-01"}});
  const std::string right = rows();
  // One rank tries every byte. More ranks only need to show that they all hear of the damage.
  const size_t stride = cluster.size() == 1 ? 1 : 101;
  int points = 0;
  const std::string segment = segments_path(table) + "/" + list_directory(segments_path(table)).at(0);
  for (const std::string& file : {manifest_path(table, 1), segment}) {
    const std::string whole = cluster.from_root([&] { return content_of(file); });
    for (size_t offset = 0; offset < whole.size(); offset += stride, points += 2) {
      SCOPED_TRACE(std::format("{}, byte {}", file, offset));
      std::string flipped = whole;
      flipped[offset] = static_cast<char>(flipped[offset] ^ (1 << offset % 8));
      expect_named_or_harmless(file, flipped, right);
      expect_named_or_harmless(file, whole.substr(0, offset), right);
    }
    cluster.on_root([&] { std::ofstream(file) << whole; });
  }
  if (cluster.is_root()) std::cout << points << " damage points\n";
}

}  // namespace
}  // namespace zipper::model
