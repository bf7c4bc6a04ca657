#include "column/builder.hpp"

#include <cstring>

#include "base/fail.hpp"

namespace zipper {

ColumnBuilder::ColumnBuilder(Type type, size_t expected_rows) : type_(type) {
  values_.reserve(expected_rows * (type.is_bytes() ? 8 : type.width()));
  if (type.is_bytes()) {
    offsets_.reserve((expected_rows + 1) * sizeof(int32_t));
    offsets_.append_value(int32_t{0});
  }
}

void ColumnBuilder::append_null() {
  null_rows_.push_back(rows_);
  if (type_.is_bytes()) {
    append_text({});
  } else {
    visit_width(type_, [&](auto zero) { append(zero); });
  }
}

void ColumnBuilder::append_from(const Column& column, size_t row) {
  if (column.is_null(row)) {
    append_null();
  } else if (type_.is_bytes()) {
    append_text(column.text(row));
  } else {
    values_.append(column.raw(row, 1));
    ++rows_;
  }
}

Column ColumnBuilder::finish() {
  ensure(values_.size() <= INT32_MAX);
  Buffer validity;
  if (!null_rows_.empty()) {
    validity = allocate((rows_ + 7) / 8);
    uint8_t* bits = validity->mutable_data();
    std::memset(bits, 0xff, validity->size());
    for (const Row row : null_rows_) bits[row / 8] &= ~(1 << (row % 8));
  }
  Column column(type_, rows_, std::move(validity), values_.finish(),
                type_.is_bytes() ? offsets_.finish() : nullptr);
  *this = ColumnBuilder(type_);
  return column;
}

}  // namespace zipper
