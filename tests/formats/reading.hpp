#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/text.hpp"
#include "column/format.hpp"
#include "formats/input.hpp"
#include "support/ranks.hpp"

namespace zipper {

/// Reads inputs as lines of text that are easy to compare.
class InputTest : public RanksTest {
 protected:
  using RanksTest::RanksTest;

  /// Collective. The names of the columns, then each row of all ranks in order, with `|` between values and
  /// `~` for NULL. A change log's rows start with their operation, time in seconds and position.
  Names read(const Names& paths) {
    options.paths = paths;
    Names lines;
    cluster.run([&] {
      const auto input = Input::open(cluster, options, context);
      std::string own;
      do {
        own = read_share(*input, lines);
      } while (input->found_more_columns());
      counts = input->finish();
      for (const std::string& share : cluster.all_gather(own)) {
        for (size_t at = 0; at < share.size(); at += lines.back().size() + 1)
          lines.emplace_back(share.c_str() + at);
      }
    });
    return lines;
  }
  Names read_text(const std::string& content, const std::string& name = "in.csv") {
    return read({write_file(name, content)});
  }
  /// Collective. The message with which the input is refused.
  std::string refusal(const std::string& content, const std::string& name = "in.csv",
                      Exit code = Exit::refused) {
    try {
      return "no error, but: " + testing::PrintToString(read_text(content, name));
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), code) << error.what();
      return error.what();
    }
  }

  InputOptions options;
  InputContext context;
  std::map<std::string, Type> types;  ///< Other columns are read as the file holds them.
  Names skipped;
  std::map<std::string, int64_t> counts;

 private:
  static std::string cell(const Column& column, size_t row) {
    return column.is_null(row) ? "~" : to_text(column, row);
  }

  std::string read_share(Input& input, Names& lines) {
    Names names;
    std::vector<Wanted> wanted;
    for (size_t i = 0; i < input.columns().size(); ++i) {
      const std::string& name = input.columns()[i].name;
      if (has_name(skipped, name)) continue;
      names.push_back(name);
      wanted.push_back({i, types.contains(name) ? std::optional(types[name]) : std::nullopt});
    }
    lines = {join(names, "|")};
    input.start(wanted);
    std::string text;
    while (const auto rows = input.next()) {
      for (size_t row = 0; row < rows->origin.size(); ++row) {
        Names cells;
        if (input.is_change_log()) {
          const int64_t millis = rows->event_time.values<int64_t>()[row] / 1000;
          cells = {
              std::string(1, "IUD"[rows->operation.values<int32_t>()[row]]),
              rows->event_time.is_null(row) ? "~" : std::format("{}", static_cast<double>(millis) / 1000),
              cell(rows->position, row)};
        }
        for (const Column& column : rows->values.columns) cells.push_back(cell(column, row));
        text += join(cells, "|") + '\0';
      }
    }
    EXPECT_EQ(input.progress(), 1);
    return text;
  }
};

/// Matches a message that holds all the words.
template <class... Words>
auto Says(const Words&... words) {
  return testing::AllOf(testing::HasSubstr(words)..., testing::Not(testing::StartsWith("no error")));
}

}  // namespace zipper
