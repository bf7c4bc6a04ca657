#pragma once

// Small columns for tests, and their values as plain vectors.

#include <optional>
#include <string>
#include <vector>

#include "column/builder.hpp"

namespace zipper {

using Texts = std::vector<std::optional<std::string>>;

inline Column text_column(const Texts& texts) {
  ColumnBuilder builder(Kind::string);
  for (const auto& text : texts) text ? builder.append_text(*text) : builder.append_null();
  return builder.finish();
}

inline Column int_column(const std::vector<int64_t>& values) { return Column::of(Kind::int64, values); }

inline Texts texts_of(const Column& column) {
  Texts texts(column.size());
  for (size_t row = 0; row < column.size(); ++row) {
    if (!column.is_null(row)) texts[row] = column.text(row);
  }
  return texts;
}

template <class T = int64_t>
std::vector<T> values_of(const Column& column) {
  return {column.values<T>().begin(), column.values<T>().end()};
}

}  // namespace zipper
