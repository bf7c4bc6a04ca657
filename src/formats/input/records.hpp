#pragma once

// What `Input` needs of a text format: records cut into texts. Converting them is `Input`'s business.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "column/parse_column.hpp"
#include "formats/input.hpp"

namespace zipper {

/// Text that starts with a record, and is followed by `kSlackBytes`.
struct TextPiece {
  std::string_view text;
  Origin origin = 0;     ///< Of its first byte.
  size_t limit = 0;      ///< Records that start here or later are left for later, or for another rank.
  bool is_last = false;  ///< It ends the file, and with a line end.
};

/// Why a row cannot be read.
struct Flaw {
  Origin origin = 0;
  std::string column;  ///< Empty where it concerns the whole row.
  std::string problem;
  bool fatal = false;  ///< It cannot be set aside.
};

Flaw bad_value(Origin origin, std::string column, std::optional<std::string_view> value,
               std::string_view problem);
Flaw invalid_text(Origin origin, std::string column, std::string_view text);
Flaw oversized_field(Origin origin, std::string column);
Flaw oversized_row(Origin origin);

inline constexpr int64_t kNoLogValue = INT64_MIN;

struct LogEvent {
  int64_t time_micros = kNoLogValue;
  int64_t position = kNoLogValue;
  Operation operation = Operation::insert;
};

/// Parsers add to it.
struct Records {
  std::vector<Origin> origins;
  std::vector<LogEvent> events;  ///< One a row, for change logs.
  std::vector<Flaw> flaws;       ///< A row whose origin is among them is dropped.
};

class RecordParser {
 public:
  virtual ~RecordParser() = default;

  /// Reads whole records from the front of a piece, and returns their bytes. It returns zero only where it
  /// needs a longer piece, or has found a fatal flaw.
  virtual size_t parse(const TextPiece& piece, Records& out) = 0;
  /// Writes one column of the rows that the last `parse` added. The texts last until the next call of either,
  /// and are followed by `kSlackBytes`.
  virtual void texts(size_t column, std::span<std::string_view> out) = 0;
};

}  // namespace zipper
