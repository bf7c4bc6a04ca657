#pragma once

#include <string>
#include <vector>

#include "formats/input.hpp"

namespace zipper {

/// `empty` is a text file with nothing in it, which fits any input.
enum class InputFormat { empty, csv, hive, jsonl, maxwell, canal, debezium, parquet, orc, h5, batches };

constexpr bool is_typed(InputFormat format) { return format >= InputFormat::parquet; }
constexpr bool is_json(InputFormat format) { return format >= InputFormat::jsonl && !is_typed(format); }
constexpr bool is_log(InputFormat format) { return is_json(format) && format != InputFormat::jsonl; }

enum class TextCompression { none, gzip, zstd, bzip2 };

/// How a file's bytes become UTF-8.
struct TextCoding {
  TextCompression compression = TextCompression::none;
  std::string encoding;  ///< Empty for UTF-8.

  /// True where the file can be read from any position.
  bool is_plain() const { return compression == TextCompression::none && encoding.empty(); }
};

struct Dialect {
  char delimiter = ',';
  char newline = '\n';
  bool quoted = false;
  bool padded = false;  ///< Spaces around a field are not part of it, as in `1, "a"`.
};

/// What the start of a file tells about it.
struct Layout {
  InputFormat format = InputFormat::empty;
  TextCoding coding;
  Dialect dialect;
  int64_t data_begin = 0;  ///< In the decoded text, after any byte order mark, title and header.
  std::string header;      ///< The line that names the columns.
  std::string title;       ///< The first line above the header that was passed over.
  std::string open_end;    ///< As a typed file records it.
  /// In the file's order. One with no name comes from a stray delimiter, and must hold nothing.
  std::vector<InputColumn> columns;
};

}  // namespace zipper
