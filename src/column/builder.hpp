#pragma once

#include <string_view>
#include <vector>

#include "column/column.hpp"

namespace zipper {

/// Makes a column a value at a time. The caller appends values of the column's type.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Type type, size_t expected_rows = 0);

  Type type() const { return type_; }
  size_t size() const { return rows_; }

  template <class T>
  void append(T value) {
    values_.append_value(value);
    ++rows_;
  }
  void append_text(std::string_view text) {
    values_.append(text);
    offsets_.append_value(static_cast<int32_t>(values_.size()));
    ++rows_;
  }
  void append_null();
  /// Appends a row of a column of the same type.
  void append_from(const Column& column, size_t row);

  /// Hands over the rows, and leaves the builder empty.
  Column finish();

 private:
  Type type_;
  size_t rows_ = 0;
  ByteSink values_;
  ByteSink offsets_;
  Rows null_rows_;
};

}  // namespace zipper
