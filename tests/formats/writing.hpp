#pragma once

#include <fcntl.h>

#include <filesystem>

#include "base/file.hpp"
#include "formats/output.hpp"
#include "reading.hpp"

namespace zipper {

/// Writes rows that every rank knows, and reads them back.
class OutputTest : public InputTest {
 protected:
  using InputTest::InputTest;

  /// Collective. Deals the rows to the ranks, over `rounds`, and writes them to `name` in the test's
  /// directory.
  std::string write(const std::string& name, const Chunk& rows, size_t rounds = 1) {
    if (!name.empty()) output.path = path(name);
    cluster.run([&] {
      const auto writer = Output::open(cluster, output, layout);
      for (size_t round = 0; round < rounds; ++round) {
        const size_t shares = rounds * cluster.size();
        const size_t share = round * cluster.size() + cluster.rank();
        const size_t begin = rows.size() * share / shares;
        const size_t count = rows.size() * (share + 1) / shares - begin;
        writer->append(rows.slice(begin, count / 3));
        writer->append(rows.slice(begin + count / 3, count - count / 3));
        writer->end_round();
      }
      writer->commit();
    });
    return output.path;
  }

  /// Collective. The message with which writing fails.
  std::string write_error(const std::string& name, const Chunk& rows, Exit code) {
    try {
      write(name, rows);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), code) << error.what();
      return error.what();
    }
    return "no error";
  }

  /// Collective.
  std::string content_of(const std::string& file) {
    return cluster.from_root([&] { return File(file, O_RDONLY).read_all(); });
  }

  /// Collective. The sorted names in a directory below the test's, with spaces between.
  std::string listing(const std::string& name = "") {
    return cluster.from_root([&] {
      Names names;
      for (const auto& entry : std::filesystem::directory_iterator(path(name)))
        names.push_back(entry.path().filename());
      std::ranges::sort(names);
      return join(names, " ");
    });
  }

  OutputOptions output;
  OutputLayout layout;
};

}  // namespace zipper
