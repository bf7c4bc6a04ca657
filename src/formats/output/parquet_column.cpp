#include "formats/output/parquet_column.hpp"

#include <arrow/util/bitmap_ops.h>
#include <arrow/util/compression.h>
#include <parquet/exception.h>

#include <bit>
#include <cstring>

#include "formats/output/dictionary.hpp"
#include "formats/output/varint.hpp"

namespace zipper {
namespace {

/// Which rows have a value, as one run of the hybrid of run lengths and packed bits.
void put_levels(const Column& column, size_t nulls, ByteSink& out) {
  const size_t groups = (column.size() + 7) / 8;
  const std::string head = varint(nulls == 0 ? column.size() << 1 : groups << 1 | 1);
  const size_t body_bytes = nulls == 0 ? 1 : groups;
  out.append_value(static_cast<uint32_t>(head.size() + body_bytes));
  out.append(head);
  auto* const body = reinterpret_cast<uint8_t*>(out.reserve(body_bytes));
  std::fill_n(body, body_bytes, nulls == 0 ? 1 : 0);
  if (nulls > 0) {
    arrow::internal::CopyBitmap(column.validity(), static_cast<int64_t>(column.validity_offset()),
                                std::ssize(column), body, 0);
  }
  out.advance(body_bytes);
}

/// Packs each value into `bits` bits, and pads their count to a multiple of eight.
template <class T>
void put_packed(std::span<const T> values, int bits, ByteSink& sink) {
  const size_t bytes = (values.size() + 7) / 8 * bits;
  char* out = sink.reserve(bytes);
  for (size_t begin = 0; begin < values.size(); begin += 8, out += bits) {
    std::array<T, 8> eight{};
    const T* group = &values[begin];
    if (begin + 8 > values.size())
      group = std::copy(group, values.data() + values.size(), eight.data()) - (values.size() - begin);
    const auto four = [&](const T* at) {
      return uint64_t{at[0]} | uint64_t{at[1]} << bits | uint64_t{at[2]} << 2 * bits |
             uint64_t{at[3]} << 3 * bits;
    };
    const Uint128 packed = four(group) | Uint128{four(group + 4)} << 4 * bits;
    std::memcpy(out, &packed, sizeof packed);
  }
  sink.advance(bytes);
}

void put_indexes(std::span<const uint16_t> indexes, size_t dictionary_size, ByteSink& out) {
  const int bits = std::max<int>(std::bit_width(dictionary_size - 1), 1);
  out.append_value(static_cast<uint8_t>(bits));
  if (indexes.empty()) return;
  out.append(varint((indexes.size() + 7) / 8 << 1 | 1));
  put_packed(indexes, bits, out);
}

/// Keeps what `put(out, row)` wrote for each row that is not NULL. It returns the count of bytes.
template <class Put>
void put_present(const Column& column, size_t most_bytes, ByteSink& sink, Put put) {
  char* const first = sink.reserve(most_bytes);
  char* out = first;
  const size_t rows = column.size();
  if (const uint8_t* valid = column.validity()) {
    for (size_t row = 0, bit = column.validity_offset(); row < rows; ++row, ++bit) {
      out += put(out, row) & (0 - static_cast<size_t>(valid[bit / 8] >> bit % 8 & 1));
    }
  } else {
    for (size_t row = 0; row < rows; ++row) out += put(out, row);
  }
  sink.advance(out - first);
}

template <class T>
void put_fixed(const Column& column, ByteSink& sink) {
  if (!column.may_have_nulls()) return sink.append(column.raw(0, column.size()));
  put_present(column, column.byte_size(), sink, [values = column.values<T>()](char* out, size_t row) {
    std::memcpy(out, &values[row], sizeof(T));
    return sizeof(T);
  });
}

void put_plain(const Column& column, int decimal_bytes, ByteSink& sink) {
  const Type type = column.type();
  if (type.is_bytes()) {
    put_present(column, column.byte_size(), sink,
                [offsets = column.offsets(), bytes = column.bytes()](char* out, size_t row) {
                  const uint32_t length = offsets[row + 1] - offsets[row];
                  copy_with_slack(out + sizeof length, bytes + offsets[row], length);
                  std::memcpy(out, &length, sizeof length);
                  return sizeof length + length;
                });
  } else if (type.kind == Kind::decimal) {
    put_present(column, column.byte_size(), sink,
                [=, values = column.values<Uint128>()](char* out, size_t row) {
                  const Uint128 top = values[row] << (128 - 8 * decimal_bytes);
                  const std::array big_endian = {__builtin_bswap64(top >> 64), __builtin_bswap64(top)};
                  std::memcpy(out, big_endian.data(), sizeof big_endian);
                  return static_cast<size_t>(decimal_bytes);
                });
  } else if (type.kind == Kind::boolean) {
    ByteSink present;
    put_fixed<uint8_t>(column, present);
    put_packed(std::span(reinterpret_cast<const uint8_t*>(present.data()), present.size()), 1, sink);
  } else if (type.width() == 4) {
    put_fixed<int32_t>(column, sink);
  } else {
    put_fixed<int64_t>(column, sink);
  }
}

/// The bounds by which readers skip a row group. Some row must have a value.
template <class T>
void set_bounds(std::span<const Column> pieces, parquet::EncodedStatistics& statistics) {
  T least = std::numeric_limits<T>::max();
  T most = std::numeric_limits<T>::min();
  for (const Column& piece : pieces) {
    const std::span<const T> values = piece.values<T>();
    size_t zeros = 0;  // NULLs are among these.
    for (const T value : values) {
      zeros += value == 0 ? 1 : 0;
      least = std::min(least, value == 0 ? least : value);
      most = std::max(most, value == 0 ? most : value);
    }
    if (zeros == piece.count_nulls()) continue;
    least = std::min<T>(least, 0);
    most = std::max<T>(most, 0);
  }
  statistics.set_min({reinterpret_cast<const char*>(&least), sizeof least});
  statistics.set_max({reinterpret_cast<const char*>(&most), sizeof most});
  statistics.set_is_signed(true);
}

Buffer compress(std::string_view bytes) {
  static const auto codec = arrow::util::Codec::Create(arrow::Compression::SNAPPY).ValueOrDie();
  const auto* in = reinterpret_cast<const uint8_t*>(bytes.data());
  const Buffer out = allocate(codec->MaxCompressedLen(std::ssize(bytes), in));
  PARQUET_ASSIGN_OR_THROW(const int64_t size,
                          codec->Compress(std::ssize(bytes), in, out->size(), out->mutable_data()));
  return arrow::SliceBuffer(out, 0, size);
}

/// The first page decides whether the chunk is compressed: only where that saves a fifth.
void add_page(std::string_view bytes, size_t rows, ParquetChunk& chunk) {
  Buffer stored = chunk.codec == arrow::Compression::SNAPPY ? compress(bytes) : copy_to_buffer(bytes);
  if (chunk.pages.empty() && stored->size() * 5 > std::ssize(bytes) * 4) {
    chunk.codec = arrow::Compression::UNCOMPRESSED;
    stored = copy_to_buffer(bytes);
  }
  using parquet::Encoding;
  chunk.pages.emplace_back(stored, rows, chunk.dictionary ? Encoding::RLE_DICTIONARY : Encoding::PLAIN,
                           Encoding::RLE, Encoding::RLE, bytes.size());
}

}  // namespace

ParquetChunk ParquetColumnEncoder::encode(std::span<const Column> pieces, ByteSink& scratch) {
  const Type type = pieces[0].type();
  size_t rows = 0;
  size_t nulls = 0;
  for (const Column& piece : pieces) {
    rows += piece.size();
    nulls += piece.count_nulls();
  }
  ParquetChunk chunk;
  std::optional<Dictionary> dictionary;
  if (type.kind != Kind::boolean && nulls < rows && groups_until_dictionary_-- == 0) {
    dictionary = make_dictionary(pieces, std::min<size_t>(rows / 6 + 1, UINT16_MAX));
    groups_until_dictionary_ = dictionary ? 0 : 7;
  }
  if (dictionary) {
    ByteSink values;
    put_plain(dictionary->values, decimal_bytes_, values);
    chunk.dictionary.emplace(values.finish(), dictionary->values.size(), parquet::Encoding::PLAIN);
  }
  size_t indexed = 0;
  for (const Column& piece : pieces) {
    const size_t present = piece.size() - piece.count_nulls();
    scratch.truncate(0);
    put_levels(piece, piece.size() - present, scratch);
    if (dictionary) {
      put_indexes(std::span(dictionary->indexes).subspan(indexed, present), dictionary->values.size(),
                  scratch);
    } else {
      put_plain(piece, decimal_bytes_, scratch);
    }
    indexed += present;
    add_page(scratch.view(), piece.size(), chunk);
  }
  chunk.statistics.set_null_count(static_cast<int64_t>(nulls));
  const std::span<const Column> bounded =
      dictionary ? std::span<const Column>(&dictionary->values, 1) : pieces;
  if (nulls < rows && type.width() == 4) set_bounds<int32_t>(bounded, chunk.statistics);
  if (nulls < rows && type.width() == 8 && type.kind != Kind::float64)
    set_bounds<int64_t>(bounded, chunk.statistics);
  return chunk;
}

}  // namespace zipper
