#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "column/buffer.hpp"
#include "formats/input/layout.hpp"

namespace zipper {

/// Where the fields and records of some delimited text are. Fields are numbered through the whole text.
class FieldIndex {
 public:
  /// `text` starts a record, is followed by `kSlackBytes`, and must outlive the use of the index.
  void scan(std::string_view text, Dialect dialect);

  /// Complete records. The number `records()` stands for the incomplete rest, where that makes sense.
  size_t records() const { return records_; }
  uint32_t first_field(size_t record) const { return firsts()[record]; }
  size_t field_count(size_t record) const { return firsts()[record + 1] - firsts()[record]; }
  size_t record_begin(size_t record) const { return field_begin(first_field(record)); }
  /// Without its line end.
  std::string_view record(size_t record) const {
    return without_returns(between(record_begin(record), record_begin(record + 1) - 1));
  }
  /// The fields as they were written. A record's last may end in carriage returns.
  struct Fields {
    std::string_view text;
    const uint32_t* ends;
    std::string_view operator[](size_t field) const {
      const uint32_t begin = ends[field] + 1;
      return {text.data() + begin, ends[field + 1] - begin};
    }
  };
  Fields fields() const { return {text_, ends()}; }
  size_t field_begin(size_t field) const { return static_cast<uint32_t>(ends()[field] + 1); }
  /// The field that the text ends in.
  size_t open_field() const { return fields_; }
  /// Whether a record has nothing but delimiters and spaces.
  bool is_blank(size_t record) const;
  /// One field of a record, unquoted. Not for the hot path.
  std::string value(size_t record, size_t column) const;

  bool has_quotes() const { return has_quotes_; }
  bool has_doubled_quotes() const { return has_doubled_quotes_; }
  bool ends_in_quotes() const { return ends_in_quotes_; }
  /// The positions at which a field goes on after its closing quote, rising.
  const std::vector<uint32_t>& stray_text() const { return stray_text_; }

  static std::string_view without_returns(std::string_view text) {
    while (text.ends_with('\r')) text.remove_suffix(1);
    return text;
  }

  static std::string_view without_padding(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ') || text.ends_with('\r')) text.remove_suffix(1);
    return text;
  }

 private:
  std::string_view between(size_t begin, size_t end) const { return {text_.data() + begin, end - begin}; }
  const uint32_t* ends() const { return reinterpret_cast<const uint32_t*>(ends_.data()); }
  const uint32_t* firsts() const { return reinterpret_cast<const uint32_t*>(firsts_.data()); }
  void note_trailing(uint32_t base, uint64_t bits);

  std::string_view text_;
  Dialect dialect_;
  ByteSink ends_;    // Each field's separator, after one that stands before the text.
  ByteSink firsts_;  // Each record's first field.
  size_t fields_ = 0;
  size_t records_ = 0;
  bool has_quotes_ = false;
  bool has_doubled_quotes_ = false;
  bool ends_in_quotes_ = false;
  std::vector<uint32_t> stray_text_;
};

/// Copies what was between a field's quotes, with each doubled quote once. Returns the end of the copy.
char* copy_undoubled(std::string_view text, char* out);

}  // namespace zipper
