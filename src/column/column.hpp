#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "column/buffer.hpp"
#include "column/type.hpp"

namespace arrow {
struct ArrayData;
}

namespace zipper {

/// Zero or one, from a bitmap in Arrow's order.
inline uint32_t bit_at(const uint8_t* bitmap, size_t index) { return (bitmap[index / 8] >> (index % 8)) & 1; }

/// An immutable Arrow array, cheap to copy, with direct access to its buffers.
///
/// Beyond Arrow's rules: a NULL's slot holds zero or no bytes, the bytes of strings are followed by
/// `kSlackBytes`, and a boolean takes a byte.
class Column {
 public:
  Column() = default;
  /// `validity` is a bitmap, or null for no NULLs. `offsets` is for `string` and `binary` only.
  Column(Type type, size_t rows, Buffer validity, Buffer values, Buffer offsets = nullptr);

  static Column nulls(Type type, size_t rows);
  template <class T>
  static Column filled(Type type, size_t rows, T value) {
    Buffer values = allocate(rows * sizeof(T));
    std::fill_n(mutable_data<T>(values), rows, value);
    return {type, rows, nullptr, std::move(values)};
  }
  template <class T>
  static Column of(Type type, const std::vector<T>& values) {
    return {type, values.size(), nullptr,
            copy_to_buffer({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)})};
  }

  Type type() const { return type_; }
  size_t size() const { return rows_; }

  /// False promises that there is no NULL; true promises nothing.
  bool may_have_nulls() const { return validity_ != nullptr; }
  size_t count_nulls() const;
  bool is_null(size_t row) const { return validity_ != nullptr && bit_at(validity_, first_ + row) == 0; }
  /// The bitmap, in which row 0 is the bit `validity_offset()`.
  const uint8_t* validity() const { return validity_; }
  size_t validity_offset() const { return first_; }

  /// For fixed-width types.
  template <class T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(values_) + first_, rows_};
  }
  /// For `string` and `binary`: `size() + 1` positions in `bytes()`. The first need not be zero.
  const int32_t* offsets() const { return offsets_ + first_; }
  const char* bytes() const { return values_; }
  std::string_view text(size_t row) const {
    const int32_t* at = offsets() + row;
    return {values_ + at[0], static_cast<size_t>(at[1] - at[0])};
  }
  /// The values of some rows, end to end, for any type.
  std::string_view raw(size_t begin, size_t count) const {
    if (offsets_ == nullptr) return {values_ + (first_ + begin) * type_.width(), count * type_.width()};
    return {values_ + offsets()[begin], static_cast<size_t>(offsets()[begin + count] - offsets()[begin])};
  }

  /// Shares the buffers.
  Column slice(size_t begin, size_t count) const;
  /// The same slots with no validity, so that a NULL reads as zero or empty.
  Column without_validity() const;
  /// The memory that these rows need.
  size_t byte_size() const { return raw(0, rows_).size() + (offsets_ != nullptr ? rows_ * 4 : 0); }
  const std::shared_ptr<arrow::ArrayData>& array() const { return array_; }

 private:
  std::shared_ptr<arrow::ArrayData> array_;
  Type type_;
  size_t first_ = 0;
  size_t rows_ = 0;
  const uint8_t* validity_ = nullptr;
  const int32_t* offsets_ = nullptr;
  const char* values_ = nullptr;
};

/// Packs one byte a row (zero for NULL, else one) into a validity bitmap. Null where no row is NULL.
Buffer pack_validity(std::span<const uint8_t> valid);
/// The reverse: writes `count` bytes.
void unpack_validity(const Column& column, size_t begin, size_t count, uint8_t* valid);

/// For `string` and `binary`.
std::vector<int32_t> lengths_of(const Column& column);

/// A row's index in a chunk.
using Row = uint32_t;
using Rows = std::vector<Row>;
inline constexpr Row kNoRow = UINT32_MAX;

/// Columns of one length: some thousands of rows, and well under 2 GiB.
struct Chunk {
  std::vector<Column> columns;

  size_t size() const { return columns.empty() ? 0 : columns[0].size(); }
  bool empty() const { return size() == 0; }
  const Column& operator[](size_t column) const { return columns[column]; }
  size_t byte_size() const;
  std::vector<Type> types() const;
  Chunk slice(size_t begin, size_t count) const;
  /// The given columns, in the given order.
  Chunk select(std::span<const size_t> indexes) const;
  static Chunk nulls(std::span<const Type> types, size_t rows);
};

}  // namespace zipper
