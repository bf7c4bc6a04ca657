#include "column/wire.hpp"

#include <arrow/util/bitmap_ops.h>

#include <cstring>

#include "base/fail.hpp"

namespace zipper {
namespace {

constexpr size_t kAlignment = 16;

struct ChunkHeader {
  uint64_t rows;
  uint64_t columns;
};

struct ColumnHeader {
  uint64_t value_bytes;
  Type type;
  bool has_validity;
};

constexpr size_t padded(size_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

char* append_padded(ByteSink& out, size_t bytes) {
  char* at = out.reserve(padded(bytes));
  std::memset(at + bytes, 0, padded(bytes) - bytes);
  out.advance(padded(bytes));
  return at;
}

void append_validity(const Column& column, ByteSink& out) {
  const size_t bytes = (column.size() + 7) / 8;
  auto* const to = reinterpret_cast<uint8_t*>(append_padded(out, bytes));
  arrow::internal::CopyBitmap(column.validity(), static_cast<int64_t>(column.validity_offset()),
                              std::ssize(column), to, 0);
}

}  // namespace

void serialize(const Chunk& chunk, ByteSink& out) {
  const size_t rows = chunk.size();
  out.reserve(chunk.byte_size() + (chunk.columns.size() + 1) * (rows / 8 + 5 * kAlignment));
  out.append_value(ChunkHeader{rows, chunk.columns.size()});
  for (const Column& column : chunk.columns) {
    const std::string_view values = column.raw(0, rows);
    const ColumnHeader header{values.size(), column.type(), column.may_have_nulls()};
    std::memcpy(append_padded(out, sizeof header), &header, sizeof header);
    if (header.has_validity) append_validity(column, out);
    if (column.type().is_bytes()) {
      auto* __restrict to = reinterpret_cast<int32_t*>(append_padded(out, (rows + 1) * sizeof(int32_t)));
      const int32_t* in = column.offsets();
      for (size_t i = 0; i <= rows; ++i) to[i] = in[i] - in[0];
    }
    values.copy(append_padded(out, values.size()), values.size());
  }
}

Buffer serialize(const Chunk& chunk) {
  ByteSink out;
  serialize(chunk, out);
  return out.finish();
}

Chunk deserialize(const Buffer& bytes) {
  size_t at = 0;
  const auto next = [&](size_t size) {
    ensure(at + size <= static_cast<size_t>(bytes->size()));
    Buffer part = arrow::SliceBuffer(bytes, static_cast<int64_t>(at), static_cast<int64_t>(size));
    at += padded(size);
    return part;
  };
  const auto [rows, columns] = *next(sizeof(ChunkHeader))->data_as<ChunkHeader>();
  Chunk chunk;
  for (size_t i = 0; i < columns; ++i) {
    const auto header = *next(sizeof(ColumnHeader))->data_as<ColumnHeader>();
    Buffer validity = header.has_validity ? next((rows + 7) / 8) : nullptr;
    Buffer offsets = header.type.is_bytes() ? next((rows + 1) * sizeof(int32_t)) : nullptr;
    chunk.columns.emplace_back(header.type, rows, std::move(validity), next(header.value_bytes),
                               std::move(offsets));
  }
  return chunk;
}

}  // namespace zipper
