// Values that are stored as zipper holds them come straight from the library's page decoders, which is
// several times faster than building Arrow arrays and converting those.

#include "formats/input/parquet_column.hpp"

#include <arrow/array.h>
#include <arrow/chunked_array.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <format>

#include "column/calendar.hpp"
#include "column/gather.hpp"

namespace zipper {
namespace {

using Pages = std::shared_ptr<parquet::ColumnReader>;

[[noreturn]] void throw_too_few() { throw parquet::ParquetException("a column has too few values"); }

/// Calls `take(first_row, valid, values)` for runs of rows, where `values` holds only those that are not NULL
/// and may be read one past its end. Returns the validity of all rows.
template <class Stored, class Take>
Buffer read_runs(parquet::ColumnReader& pages, int64_t rows, Take take) {
  constexpr int64_t kRunRows = 1024;
  auto& reader = static_cast<parquet::TypedColumnReader<Stored>&>(pages);
  std::vector<uint8_t> valid(rows, 1);
  std::array<int16_t, kRunRows> levels;
  std::array<typename Stored::c_type, kRunRows + 1> values{};
  for (int64_t done = 0; done < rows;) {
    int64_t present = 0;
    const int64_t count =
        reader.ReadBatch(std::min(rows - done, kRunRows), levels.data(), nullptr, values.data(), &present);
    if (count <= 0) throw_too_few();
    const std::span<uint8_t> run(&valid[done], count);
    if (present != count) {
      std::transform(levels.begin(), levels.begin() + count, run.begin(),
                     [](int16_t level) { return level != 0; });
      if (std::ranges::count(run, 1) != present) throw_too_few();
    }
    take(done, run, std::span(values.data(), present));
    done += count;
  }
  return pack_validity(valid);
}

/// `convert(row, value, is_valid)` gives an integer of the type's width.
template <class Stored, class T, class Convert>
Column read_fixed(parquet::ColumnReader& pages, Type type, int64_t rows, Convert convert) {
  Buffer buffer = allocate(rows * sizeof(T));
  Buffer validity = read_runs<Stored>(pages, rows, [&](int64_t first, auto valid, auto values) {
    T* const out = mutable_data<T>(buffer) + first;
    const auto* value = values.data();
    if (values.size() == valid.size()) {
      for (size_t row = 0; row < valid.size(); ++row) out[row] = convert(first + row, value[row], true);
      return;
    }
    for (size_t row = 0; row < valid.size(); value += valid[row++]) {
      out[row] = convert(first + row, *value, valid[row]) & -T{valid[row]};
    }
  });
  return {type, static_cast<size_t>(rows), std::move(validity), std::move(buffer)};
}

template <class Stored, class T>
ParquetColumnReader as_stored(Pages pages, Type type) {
  return [pages = std::move(pages), type](int64_t rows, const OnUnfitValue&) {
    return read_fixed<Stored, T>(*pages, type, rows,
                                 [](size_t, auto value, bool) { return std::bit_cast<T>(value); });
  };
}

/// Arrow would either wrap distant times or drop nanoseconds.
ParquetColumnReader from_int96(Pages pages) {
  return [pages = std::move(pages)](int64_t rows, const OnUnfitValue& on_unfit) {
    const auto to_micros = [&](size_t row, const parquet::Int96& time, bool is_valid) {
      const auto nanos = static_cast<int64_t>(time.value[0] | uint64_t{time.value[1]} << 32);
      const int64_t day = static_cast<int32_t>(time.value[2]) - parquet::kJulianToUnixEpochDays;
      if (is_valid && nanos % 1000 != 0) {
        on_unfit(row, std::format("{} days and {} ns since 1970", day, nanos),
                 "is finer than a timestamp can hold; change it where it is made, or --skip the column");
      }
      // Spark lets the microseconds of a distant time overflow on the way out; this undoes that.
      return static_cast<int64_t>(static_cast<uint64_t>(day) * kMicrosPerDay + nanos / 1000);
    };
    return read_fixed<parquet::Int96Type, int64_t>(*pages, Kind::timestamp, rows, to_micros);
  };
}

ParquetColumnReader from_bytes(Pages pages, Type type) {
  return [pages = std::move(pages), type](int64_t rows, const OnUnfitValue& on_unfit) {
    ByteSink bytes;
    Buffer offsets = allocate((rows + 1) * sizeof(int32_t));
    int32_t* const ends = mutable_data<int32_t>(offsets) + 1;
    ends[-1] = 0;
    Buffer validity =
        read_runs<parquet::ByteArrayType>(*pages, rows, [&](int64_t first, auto valid, auto values) {
          size_t total = 0;
          const uint8_t* last = nullptr;
          for (const parquet::ByteArray value : values) {
            total += value.len;
            last = std::max(last, value.ptr, std::less());
          }
          if (bytes.size() + total > INT32_MAX)
            throw parquet::ParquetException("a few rows hold more than 2 GiB");
          if (first == 0) bytes.reserve(std::min<size_t>(total * rows / valid.size() * 9 / 8, 16 << 20));
          char* out = bytes.reserve(total);
          // A run lies in one page, which therefore has slack behind all but its last few values.
          for (const parquet::ByteArray value : values) {
            const auto* text = reinterpret_cast<const char*>(value.ptr);
            if (last - value.ptr >= 32) {
              copy_with_slack(out, text, value.len);
            } else {
              std::copy_n(text, value.len, out);
            }
            out += value.len;
          }
          const parquet::ByteArray* value = values.data();
          uint32_t end = bytes.size();
          for (size_t row = 0; row < valid.size(); value += valid[row++]) {
            end += value->len * valid[row];
            ends[first + row] = static_cast<int32_t>(end);
          }
          bytes.advance(total);
        });
    return adopt({type, static_cast<size_t>(rows), std::move(validity), bytes.finish(), std::move(offsets)},
                 on_unfit);
  };
}

ParquetColumnReader through_arrow(std::shared_ptr<parquet::arrow::ColumnReader> reader) {
  return [reader = std::move(reader)](int64_t rows, const OnUnfitValue& on_unfit) {
    std::shared_ptr<arrow::ChunkedArray> arrays;
    PARQUET_THROW_NOT_OK(reader->NextBatch(rows, &arrays));
    if (!arrays || arrays->length() != rows) throw_too_few();
    std::vector<Chunk> pieces;
    size_t first = 0;
    for (const std::shared_ptr<arrow::Array>& array : arrays->chunks()) {
      PARQUET_THROW_NOT_OK(array->Validate());
      pieces.push_back(
          {{from_arrow(*array, [&](size_t row, const std::string& value, const std::string& problem) {
            on_unfit(first + row, value, problem);
          })}});
      first += array->length();
    }
    return concat(pieces)[0];
  };
}

}  // namespace

ParquetColumnReader read_parquet_column(parquet::arrow::FileReader& file, int column) {
  const parquet::arrow::SchemaField& field = file.manifest().schema_fields[column];
  const arrow::DataType& seen_as = *field.field->type();
  const Type type = type_from_arrow(seen_as).value();
  const auto pages = [&] { return file.parquet_reader()->RowGroup(0)->Column(field.column_index); };
  const parquet::Type::type stored = file.manifest().descr->Column(field.column_index)->physical_type();
  const bool is_micros = seen_as.id() == arrow::Type::TIMESTAMP &&
                         static_cast<const arrow::TimestampType&>(seen_as).unit() == arrow::TimeUnit::MICRO;
  if (stored == parquet::Type::INT96 && type.kind == Kind::timestamp) return from_int96(pages());
  if (stored == parquet::Type::BYTE_ARRAY && type.is_bytes()) return from_bytes(pages(), type);
  if (stored == parquet::Type::INT32 &&
      (seen_as.id() == arrow::Type::INT32 || seen_as.id() == arrow::Type::DATE32)) {
    return as_stored<parquet::Int32Type, int32_t>(pages(), type);
  }
  if (stored == parquet::Type::INT64 && (seen_as.id() == arrow::Type::INT64 || is_micros)) {
    return as_stored<parquet::Int64Type, int64_t>(pages(), type);
  }
  if (stored == parquet::Type::DOUBLE && type.kind == Kind::float64)
    return as_stored<parquet::DoubleType, int64_t>(pages(), type);
  std::unique_ptr<parquet::arrow::ColumnReader> reader;
  PARQUET_THROW_NOT_OK(file.GetColumn(column, &reader));
  return through_arrow(std::move(reader));
}

}  // namespace zipper
