#include "column/column.hpp"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/bitmap_ops.h>

#include <cstring>

#include "base/fail.hpp"

namespace zipper {
namespace {

std::shared_ptr<arrow::DataType> storage_type(Type type) {
  switch (type.kind) {
    case Kind::boolean:
      return arrow::uint8();
    case Kind::int32:
      return arrow::int32();
    case Kind::int64:
      return arrow::int64();
    case Kind::float64:
      return arrow::float64();
    case Kind::decimal:
      return arrow::decimal128(type.precision, type.scale);
    case Kind::string:
      return arrow::utf8();
    case Kind::binary:
      return arrow::binary();
    case Kind::date:
      return arrow::date32();
    default:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
  }
}

Buffer zeros(size_t bytes) {
  Buffer buffer = allocate(bytes);
  std::memset(buffer->mutable_data(), 0, bytes);
  return buffer;
}

}  // namespace

Column::Column(Type type, size_t rows, Buffer validity, Buffer values, Buffer offsets)
    : type_(type),
      rows_(rows),
      validity_(validity ? validity->data() : nullptr),
      offsets_(offsets ? offsets->data_as<int32_t>() : nullptr),
      values_(values->data_as<char>()) {
  ensure(type.is_bytes() == (offsets != nullptr));
  arrow::BufferVector buffers{std::move(validity)};
  if (offsets) buffers.push_back(std::move(offsets));
  buffers.push_back(std::move(values));
  array_ = arrow::ArrayData::Make(storage_type(type), static_cast<int64_t>(rows), std::move(buffers));
}

Column Column::nulls(Type type, size_t rows) {
  const Buffer zero = zeros((rows + 1) * std::max<size_t>(type.width(), 4));
  return {type, rows, zero, zero, type.is_bytes() ? zero : nullptr};
}

size_t Column::count_nulls() const {
  if (validity_ == nullptr) return 0;
  return rows_ -
         arrow::internal::CountSetBits(validity_, static_cast<int64_t>(first_), static_cast<int64_t>(rows_));
}

Column Column::slice(size_t begin, size_t count) const {
  ensure(begin + count <= rows_);
  Column part = *this;
  part.array_ = array_->Slice(static_cast<int64_t>(begin), static_cast<int64_t>(count));
  part.first_ += begin;
  part.rows_ = count;
  return part;
}

Column Column::without_validity() const {
  Column bare = *this;
  bare.array_ = array_->Copy();
  bare.array_->buffers[0] = nullptr;
  bare.array_->null_count = 0;
  bare.validity_ = nullptr;
  return bare;
}

Buffer pack_validity(std::span<const uint8_t> valid) {
  if (valid.empty() || std::memchr(valid.data(), 0, valid.size()) == nullptr) return nullptr;
  Buffer bitmap = allocate((valid.size() + 7) / 8);
  uint8_t* out = bitmap->mutable_data();
  // The multiplication moves the low bit of each of eight bytes into the top byte.
  const auto pack = [&](size_t row, size_t count) {
    uint64_t eight = 0;
    std::memcpy(&eight, valid.data() + row, count);
    out[row / 8] = (eight * 0x0102040810204080) >> 56;
  };
  const size_t whole = valid.size() / 8 * 8;
  for (size_t row = 0; row < whole; row += 8) pack(row, 8);
  if (whole < valid.size()) pack(whole, valid.size() - whole);
  return bitmap;
}

void unpack_validity(const Column& column, size_t begin, size_t count, uint8_t* valid) {
  if (!column.may_have_nulls()) {
    std::fill_n(valid, count, 1);
    return;
  }
  const size_t first_bit = column.validity_offset() + begin;
  size_t row = 0;
  for (; row < count && (first_bit + row) % 8 != 0; ++row) valid[row] = !column.is_null(begin + row);
  const uint8_t* bitmap = column.validity();
  for (; row + 8 <= count; row += 8) {
    const uint64_t spread = (bitmap[(first_bit + row) / 8] * 0x0101010101010101ULL) & 0x8040201008040201;
    const uint64_t eight = ((spread + 0x7f7f7f7f7f7f7f7f) >> 7) & 0x0101010101010101;
    std::memcpy(valid + row, &eight, 8);
  }
  for (; row < count; ++row) valid[row] = !column.is_null(begin + row);
}

std::vector<int32_t> lengths_of(const Column& column) {
  std::vector<int32_t> lengths(column.size());
  const int32_t* offsets = column.offsets();
  for (size_t row = 0; row < lengths.size(); ++row) lengths[row] = offsets[row + 1] - offsets[row];
  return lengths;
}

size_t Chunk::byte_size() const {
  size_t bytes = 0;
  for (const Column& column : columns) bytes += column.byte_size();
  return bytes;
}

std::vector<Type> Chunk::types() const {
  std::vector<Type> types;
  types.reserve(columns.size());
  for (const Column& column : columns) types.push_back(column.type());
  return types;
}

Chunk Chunk::slice(size_t begin, size_t count) const {
  Chunk part;
  for (const Column& column : columns) part.columns.push_back(column.slice(begin, count));
  return part;
}

Chunk Chunk::select(std::span<const size_t> indexes) const {
  Chunk chosen;
  for (const size_t index : indexes) chosen.columns.push_back(columns[index]);
  return chosen;
}

Chunk Chunk::nulls(std::span<const Type> types, size_t rows) {
  Chunk chunk;
  for (const Type type : types) chunk.columns.push_back(Column::nulls(type, rows));
  return chunk;
}

}  // namespace zipper
