#pragma once

// What the sources of typed formats share.

#include <algorithm>
#include <exception>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/arrow.hpp"
#include "formats/input/source.hpp"

namespace zipper {

/// A column of an Arrow type, or why it cannot be read.
InputColumn column_from_arrow(std::string name, const arrow::DataType& type);

/// Passes a column's unfit values on to the request, for rows that start at the file's `first_row`.
inline OnUnfitValue refuse_in(const SourceRequest& request, int64_t first_row, size_t column) {
  return [&request, first_row, column](size_t row, const std::string& value, const std::string& problem) {
    request.refuse(first_row + static_cast<int64_t>(row), column, value, problem);
  };
}

/// Whether a row group or stripe is this request's to read.
inline bool owns_group(const SourceRequest& request, int64_t first_row, int64_t rows) {
  const int64_t middle = first_row + rows / 2;
  return rows > 0 && middle >= request.first_row && middle < request.end_row;
}

/// Chooses how many rows to read at once, where their size is known only afterwards.
class Pace {
 public:
  int64_t rows() const { return std::min(rows_, most_in_group_); }
  /// Bounds the reads of a row group or stripe, whose first rows may be far shorter than the rest.
  void enter_group(int64_t rows, int64_t bytes, int64_t chunk_bytes) {
    most_in_group_ = 2 * chunk_bytes / (std::max<int64_t>(bytes, 0) / rows + 1) + 1;
  }
  void learn(const Chunk& read, int64_t chunk_bytes) {
    const auto row_bytes = static_cast<int64_t>(read.byte_size() / std::max<size_t>(read.size(), 1)) + 1;
    rows_ = std::clamp<int64_t>(chunk_bytes / row_bytes, 1, std::min(rows_ * 64, kMostRows));
  }

 private:
  static constexpr int64_t kMostRows = 1 << 16;
  int64_t rows_ = 64;
  int64_t most_in_group_ = kMostRows;
};

/// Runs calls to a format's library, whose exceptions mean that the file is not what it should be.
template <class Call>
auto reading(const std::string& path, std::string_view format, Call call) {
  try {
    return call();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(Exit::refused, "{}: cannot be read as {} ({}); if it is damaged, write or copy it again",
         printable(path), format, printable(trim(std::string_view(error.what()).substr(0, 300))));
  }
}

}  // namespace zipper
