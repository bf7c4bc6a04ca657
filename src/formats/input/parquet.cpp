#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include "formats/input/parquet_column.hpp"
#include "formats/input/typed_source.hpp"
#include "formats/typed_files.hpp"

namespace zipper {
namespace {

void expect(bool holds, const char* problem) {
  if (!holds) throw parquet::ParquetException(problem);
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
      uint64_t bytes = 0;
      for (const size_t column : request_.columns)
        bytes += metadata_->RowGroup(group)->ColumnChunk(leaves_[column])->total_uncompressed_size();
      pace_.enter_group(group_end_ - next_row_, static_cast<int64_t>(bytes), request_.chunk_bytes);
      for (const size_t column : request_.columns) readers_.push_back(open_column(static_cast<int>(column)));
      return true;
    }
    next_row_ = group_end_;
    return false;
  }

  ParquetColumnReader open_column(int column) {
    const std::shared_ptr<parquet::RowGroupReader> group = file_->parquet_reader()->RowGroup(0);
    const int leaf = leaves_[column];
    if (group->metadata()->ColumnChunk(leaf)->compression() == arrow::Compression::LZO) {
      fail(Exit::refused,
           "{} is compressed with LZO, which zipper cannot read; write it again with snappy or zstd, as "
           "Hive's "
           "parquet.compression or Spark's spark.sql.parquet.compression.codec sets it",
           printable(path_));
    }
    return read_parquet_column(*file_, column);
  }

  std::string path_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<InputColumn> columns_;
  std::vector<int> leaves_;  // Of each column; negative for a nested one.
  int64_t rows_ = 0;

  SourceRequest request_;
  Pace pace_;
  std::unique_ptr<parquet::arrow::FileReader> file_;  // Sees only the current row group.
  std::vector<ParquetColumnReader> readers_;
  int next_group_ = 0;
  int64_t next_row_ = 0;
  int64_t group_end_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_parquet(const std::string& path) {
  return reading(path, "Parquet", [&] { return std::make_unique<Parquet>(path); });
}

}  // namespace zipper
