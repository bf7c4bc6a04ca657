#include "store/block_codec.hpp"

#include "column/compare.hpp"
#include "column/gather.hpp"
#include "column/hash.hpp"
#include "store/stream_codec.hpp"

namespace zipper {
namespace {

// A column starts with a byte of these.
constexpr uint8_t kAllNull = 1;     // Nothing follows.
constexpr uint8_t kHasRepeats = 2;  // A bitmap of the rows that differ from the one above; only those follow.
constexpr uint8_t kHasNulls = 4;    // The validity bitmap of the rows that follow.

void encode_bitmap(std::span<const uint8_t> flags, ByteSink& out) {
  const Buffer bitmap = pack_validity(flags);
  encode_bytes(std::string_view(*bitmap), Redundancy::frequencies, out);
}

Buffer decode_bitmap(Cursor& in, size_t rows) {
  Buffer bitmap = allocate((rows + 7) / 8);
  decode_bytes(in, {mutable_data<char>(bitmap), (rows + 7) / 8});
  return bitmap;
}

void encode_text(const Column& column, ByteSink& out) {
  encode_integers<int32_t>(lengths_of(column), out);
  encode_bytes(column.raw(0, column.size()), Redundancy::phrases, out);
}

Column decode_text(Cursor& in, Type type, size_t rows, Buffer validity) {
  Buffer offsets = allocate((rows + 1) * sizeof(int32_t));
  auto* ends = mutable_data<int32_t>(offsets);
  ends[0] = 0;
  decode_integers<int32_t>(in, {ends + 1, rows});
  uint64_t bytes = 0;
  for (size_t row = 1; row <= rows; ++row) {
    bytes += static_cast<uint32_t>(ends[row]);
    ends[row] = static_cast<int32_t>(bytes);
  }
  constexpr size_t kBestRatio = 32 << 10;  // zstd takes four bytes for a run of 128 KiB.
  Cursor::expect(bytes <= INT32_MAX && bytes <= in.remaining_bytes() * kBestRatio);
  Buffer values = allocate(bytes);
  decode_bytes(in, {mutable_data<char>(values), bytes});
  return {type, rows, std::move(validity), std::move(values), std::move(offsets)};
}

// A decimal is its low 64 bits as a signed number, and what that lacks, which is nearly always zero.
void encode_numbers(std::span<const Int128> values, ByteSink& out) {
  std::vector<int64_t> low(values.size()), high(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    low[i] = static_cast<int64_t>(values[i]);
    high[i] = static_cast<int64_t>((static_cast<Uint128>(values[i]) - low[i]) >> 64);
  }
  encode_integers<int64_t>(low, out);
  encode_integers<int64_t>(high, out);
}

void decode_numbers(Cursor& in, std::span<Int128> values) {
  std::vector<int64_t> low(values.size()), high(values.size());
  decode_integers<int64_t>(in, low);
  decode_integers<int64_t>(in, high);
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<Int128>((static_cast<Uint128>(high[i]) << 64) + static_cast<Uint128>(low[i]));
  }
}

template <class T>
void encode_numbers(std::span<const T> values, ByteSink& out) {
  encode_integers(values, out);
}

template <class T>
void decode_numbers(Cursor& in, std::span<T> values) {
  decode_integers(in, values);
}

/// Leaves out the NULLs, whose zeros would widen the range. `valid` is empty where there are none.
template <class T>
void encode_fixed(std::span<const T> values, std::span<const uint8_t> valid, ByteSink& out) {
  std::vector<T> present(valid.size());
  size_t count = 0;
  for (size_t row = 0; row < valid.size(); ++row) {
    present[count] = values[row];
    count += valid[row];
  }
  encode_numbers(valid.empty() ? values : std::span<const T>(present.data(), count), out);
}

template <class T>
Column decode_fixed(Cursor& in, Type type, size_t rows, const Buffer& validity) {
  const Buffer values = allocate(rows * sizeof(T));
  Column column(type, rows, validity, values);
  T* out = mutable_data<T>(values);
  // The values are decoded to the end of the buffer, and spread forward from there.
  size_t from = column.count_nulls();
  decode_numbers(in, std::span<T>(out + from, rows - from));
  const uint8_t* bitmap = column.validity();
  for (size_t row = 0; bitmap != nullptr && row < rows; ++row) {
    const auto present = static_cast<int>(bit_at(bitmap, row));
    out[row] = out[from] & static_cast<T>(-present);
    from += present;
  }
  return column;
}

/// The rows of one key often share most values. `same_key` pairs each row with the one above, where that
/// holds.
void encode_column(Column column, std::vector<RowPair> same_key, ByteSink& out) {
  const size_t nulls = column.count_nulls();
  if (nulls == column.size()) {
    out.append_value(kAllNull);
    return;
  }
  keep_equal(column, same_key);
  // The bitmap costs a bit a row, which a column of a byte or less a row cannot win back.
  const bool has_repeats = same_key.size() > column.size() / 16 && column.type().width() != 1;
  out.append_value(static_cast<uint8_t>((has_repeats ? kHasRepeats : 0) | (nulls > 0 ? kHasNulls : 0)));
  if (has_repeats) {
    std::vector<uint8_t> differs(column.size(), 1);
    for (const RowPair& pair : same_key) differs[pair.right] = 0;
    encode_bitmap(differs, out);
    column = take(column, rows_where(differs.size(), [&](Row row) { return differs[row] != 0; }));
  }
  std::vector<uint8_t> valid(nulls > 0 ? column.size() : 0);
  if (nulls > 0) {
    unpack_validity(column, 0, column.size(), valid.data());
    encode_bitmap(valid, out);
  }
  if (column.type().is_bytes()) {
    encode_text(column, out);
  } else {
    visit_width(column.type(), [&]<class T>(T) { encode_fixed(column.values<T>(), valid, out); });
  }
}

}  // namespace

// Each column is its size in bytes, then its bytes.
void encode_block(const Chunk& rows, ByteSink& out) {
  const std::span<const Hash> hashes = hashes_of(rows);
  std::vector<RowPair> same_key;
  for (const Row above :
       rows_where(rows.size() - 1, [&](Row row) { return hashes[row] == hashes[row + 1]; })) {
    same_key.push_back({above, above + 1, 0});
  }
  for (size_t index = 1; index < rows.columns.size(); ++index) {
    const size_t start = out.size();
    out.append_value(uint32_t{0});
    encode_column(rows[index], same_key, out);
    const auto bytes = static_cast<uint32_t>(out.size() - start - sizeof(uint32_t));
    std::memcpy(out.data() + start, &bytes, sizeof bytes);
  }
}

BlockDecoder::BlockDecoder(std::string_view block, size_t rows, size_t columns)
    : rows_(rows), columns_(columns) {
  Cursor in(block);
  for (std::string_view& column : columns_) column = in.take(in.take_value<uint32_t>());
}

Column BlockDecoder::column(size_t index, Type type) const {
  Cursor in(columns_[index]);
  const auto flags = in.take_value<uint8_t>();
  if ((flags & kAllNull) != 0) return Column::nulls(type, rows_);
  size_t distinct = rows_;
  Rows sources;
  if ((flags & kHasRepeats) != 0) {
    const Buffer differs = decode_bitmap(in, rows_);
    const uint8_t* bitmap = differs->data();
    Cursor::expect(rows_ > 0 && bit_at(bitmap, 0) != 0);
    sources.resize(rows_);
    distinct = 0;
    for (size_t row = 0; row < rows_; ++row) {
      distinct += bit_at(bitmap, row);
      sources[row] = distinct - 1;
    }
  }
  const Buffer validity = (flags & kHasNulls) != 0 ? decode_bitmap(in, distinct) : nullptr;
  const Column column =
      type.is_bytes()
          ? decode_text(in, type, distinct, validity)
          : visit_width(type, [&]<class T>(T) { return decode_fixed<T>(in, type, distinct, validity); });
  return sources.empty() ? column : take(column, sources);
}

}  // namespace zipper
