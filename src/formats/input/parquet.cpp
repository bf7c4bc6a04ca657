#include <arrow/array.h>
#include <arrow/chunked_array.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "column/builder.hpp"
#include "column/calendar.hpp"
#include "column/gather.hpp"
#include "formats/input/typed_source.hpp"
#include "formats/typed_files.hpp"

namespace zipper {
namespace {

/// Gives the next rows of one column of a row group.
using ColumnReader = std::function<Column(int64_t rows, const OnUnfitValue& on_unfit)>;

void expect(bool holds, const char* problem) {
  if (!holds) throw parquet::ParquetException(problem);
}

ColumnReader through_arrow(std::shared_ptr<parquet::arrow::ColumnReader> reader) {
  return [reader = std::move(reader)](int64_t rows, const OnUnfitValue& on_unfit) {
    std::shared_ptr<arrow::ChunkedArray> arrays;
    PARQUET_THROW_NOT_OK(reader->NextBatch(rows, &arrays));
    expect(arrays && arrays->length() == rows, "a column has too few values");
    std::vector<Chunk> pieces;
    size_t first = 0;
    for (const std::shared_ptr<arrow::Array>& array : arrays->chunks()) {
      PARQUET_THROW_NOT_OK(array->type_id() == arrow::Type::DICTIONARY ? array->ValidateFull()
                                                                       : array->Validate());
      pieces.push_back(
          {{from_arrow(*array, [&](size_t row, const std::string& value, const std::string& problem) {
            on_unfit(first + row, value, problem);
          })}});
      first += array->length();
    }
    return concat(pieces)[0];
  };
}

/// Arrow would either wrap distant times or drop nanoseconds.
ColumnReader from_int96(std::shared_ptr<parquet::ColumnReader> untyped) {
  return [untyped = std::move(untyped)](int64_t rows, const OnUnfitValue& on_unfit) {
    auto& reader = static_cast<parquet::Int96Reader&>(*untyped);
    std::vector<int16_t> levels(rows, 1);
    std::vector<parquet::Int96> values(rows);
    for (int64_t done = 0, present = 0, more = 0; done < rows; present += more) {
      const int64_t read = reader.ReadBatch(rows - done, &levels[done], nullptr, &values[present], &more);
      expect(read > 0, "a column has too few values");
      done += read;
    }
    ColumnBuilder times(Kind::timestamp, rows);
    const parquet::Int96* value = values.data();
    for (const int16_t level : levels) {
      if (level == 0) {
        times.append_null();
        continue;
      }
      // Spark lets the microseconds of a distant time overflow on the way out; this undoes that.
      const auto nanos = static_cast<int64_t>(value->value[0] | uint64_t{value->value[1]} << 32);
      const int64_t day = static_cast<int32_t>(value++->value[2]) - parquet::kJulianToUnixEpochDays;
      if (nanos % 1000 != 0) {
        on_unfit(times.size(), std::format("{} days and {} ns since 1970", day, nanos),
                 "is finer than a timestamp can hold; change it where it is made, or --skip the column");
      }
      times.append(static_cast<int64_t>(static_cast<uint64_t>(day) * kMicrosPerDay + nanos / 1000));
    }
    return times.finish();
  };
}

/// Reads on the calling thread alone, so that Arrow starts no thread pool, and holds a page a column.
class Parquet final : public Source {
 public:
  explicit Parquet(const std::string& path) : path_(path) {
    open(nullptr);
    metadata_ = file_->parquet_reader()->metadata();
    for (const parquet::arrow::SchemaField& field : file_->manifest().schema_fields) {
      columns_.push_back(column_from_arrow(field.field->name(), *field.field->type()));
      leaves_.push_back(field.column_index);
      if (is_int96(field.column_index)) columns_.back().zoned = false;
    }
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const int64_t rows = metadata_->RowGroup(group)->num_rows();
      expect(rows >= 0 && !__builtin_add_overflow(rows_, rows, &rows_), "a row group has an impossible size");
    }
    expect(rows_ == metadata_->num_rows(), "its row groups do not add up to its rows");
  }

  const std::vector<InputColumn>& columns() const override { return columns_; }
  int64_t row_count() const override { return rows_; }
  std::string open_end() const override {
    const auto& pairs = metadata_->key_value_metadata();
    return pairs ? pairs->Get(kOpenEndKey).ValueOr("") : "";
  }
  void start(SourceRequest request) override { request_ = std::move(request); }

  std::optional<SourceRows> next() override {
    return reading(path_, "Parquet", [&]() -> std::optional<SourceRows> {
      if (next_row_ == group_end_ && !open_next_group()) return std::nullopt;
      const int64_t count = std::min(pace_.rows(), group_end_ - next_row_);
      SourceRows rows{.first_row = next_row_};
      for (size_t i = 0; i < readers_.size(); ++i) {
        rows.values.columns.push_back(
            readers_[i](count, refuse_in(request_, next_row_, request_.columns[i])));
      }
      pace_.learn(rows.values, request_.chunk_bytes);
      next_row_ += count;
      return rows;
    });
  }

 private:
  bool is_int96(int leaf) const {
    return leaf >= 0 && metadata_->schema()->Column(leaf)->physical_type() == parquet::Type::INT96;
  }

  void open(std::shared_ptr<parquet::FileMetaData> metadata) {
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrow_properties(/*use_threads=*/false);
    arrow_properties.set_pre_buffer(false);
    auto file =
        parquet::ParquetFileReader::OpenFile(path_, /*memory_map=*/false, properties, std::move(metadata));
    PARQUET_ASSIGN_OR_THROW(file_, parquet::arrow::FileReader::Make(arrow::default_memory_pool(),
                                                                    std::move(file), arrow_properties));
  }

  bool open_next_group() {
    readers_.clear();
    while (next_group_ < metadata_->num_row_groups()) {
      const int group = next_group_++;
      next_row_ = group_end_;
      group_end_ += metadata_->RowGroup(group)->num_rows();
      if (!owns_group(request_, next_row_, group_end_ - next_row_)) continue;
      open(metadata_->Subset({group}));
      for (const size_t column : request_.columns) readers_.push_back(open_column(static_cast<int>(column)));
      return true;
    }
    next_row_ = group_end_;
    return false;
  }

  ColumnReader open_column(int column) {
    const std::shared_ptr<parquet::RowGroupReader> group = file_->parquet_reader()->RowGroup(0);
    const int leaf = leaves_[column];
    if (group->metadata()->ColumnChunk(leaf)->compression() == arrow::Compression::LZO) {
      fail(Exit::refused,
           "{} is compressed with LZO, which zipper cannot read; write it again with snappy or zstd, as "
           "Hive's "
           "parquet.compression or Spark's spark.sql.parquet.compression.codec sets it",
           printable(path_));
    }
    if (is_int96(leaf)) return from_int96(group->Column(leaf));
    std::unique_ptr<parquet::arrow::ColumnReader> reader;
    PARQUET_THROW_NOT_OK(file_->GetColumn(column, &reader));
    return through_arrow(std::move(reader));
  }

  std::string path_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<InputColumn> columns_;
  std::vector<int> leaves_;  // Of each column; negative for a nested one.
  int64_t rows_ = 0;

  SourceRequest request_;
  Pace pace_;
  std::unique_ptr<parquet::arrow::FileReader> file_;  // Sees only the current row group.
  std::vector<ColumnReader> readers_;
  int next_group_ = 0;
  int64_t next_row_ = 0;
  int64_t group_end_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_parquet(const std::string& path) {
  return reading(path, "Parquet", [&] { return std::make_unique<Parquet>(path); });
}

}  // namespace zipper
