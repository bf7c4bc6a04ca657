#pragma once

#include "formats/output/plan.hpp"

namespace zipper {

/// The finished text of a column's cells, NULLs too. `bytes` is followed by `kSlackBytes`.
struct Cells {
  const int32_t* offsets;
  const char* bytes;
};

/// Spells one column as a text format needs it.
class CellSpeller {
 public:
  /// The result lasts until the next call. Throws `Exit::refused` for a value that the format cannot hold.
  Cells spell(const OutputPlan& plan, size_t column, const Column& values);

 private:
  Cells spell_csv(char delimiter, bool is_plain);
  Cells spell_hive(const OutputPlan& plan, size_t column, bool is_plain);
  Cells spell_json(Kind kind);
  template <class Put>
  Cells respell(std::string_view null_text, size_t growth, Put put);

  Column text_;
  ByteSink bytes_;
  std::vector<int32_t> offsets_;
};

// These write `text` in quotes, and return its end.
char* put_csv_quoted(char* out, std::string_view text);   ///< At most twice as long, and the quotes.
char* put_json_string(char* out, std::string_view text);  ///< At most six times as long, and the quotes.

}  // namespace zipper
