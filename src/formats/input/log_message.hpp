#pragma once

// The envelopes of Maxwell, Canal and Debezium.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "formats/input/json_reader.hpp"
#include "formats/input/layout.hpp"
#include "formats/input/records.hpp"

namespace zipper {

/// One line of a change log. The views last until the reader reads again.
struct LogMessage {
  /// For a line that changes no row, the name under which it is counted; else empty.
  std::string_view passed_over;
  std::string_view database;
  std::string_view namespace_name;  ///< PostgreSQL's schema, between database and table.
  std::string_view table;
  LogEvent event;
  // JSON. In Canal the first two are arrays.
  std::string_view rows;
  std::string_view earlier_rows;  ///< Before an update, perhaps with only the members that it changed.
  std::string_view schema;
  bool truncates = false;
};

class LogMessageReader {
 public:
  LogMessageReader();

  /// `line` must be followed by `kSlackBytes`. Throws `BadRecord`.
  LogMessage read(std::string_view line, InputFormat format);
  /// The change log of which this is unmistakably a line, if any.
  std::optional<InputFormat> recognise(std::string_view line);

 private:
  void read_members(std::string_view line);

  JsonReader reader_;
  std::vector<std::string_view> members_;
};

}  // namespace zipper
