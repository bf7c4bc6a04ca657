// Each rank encodes its rows of a round as a row group, learns where that goes, and writes it there. Rank 0
// joins what the ranks say of their row groups into the footer.

#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "column/arrow.hpp"
#include "column/gather.hpp"
#include "formats/output/parquet_column.hpp"
#include "formats/output/rounds.hpp"
#include "formats/output/writers.hpp"
#include "formats/typed_files.hpp"

namespace zipper {
namespace {

constexpr std::string_view kMagic = "PAR1";
constexpr size_t kPageRowsBytes = 2 << 20;  // Of all columns together.
constexpr size_t kLeastPageRows = 1024;

/// Writes to a file from a given position on. With no file it only counts.
class PlacedStream final : public arrow::io::OutputStream {
 public:
  PlacedStream(File* file, int64_t position) : file_(file), position_(position) {}

  int64_t position() const { return position_; }
  arrow::Result<int64_t> Tell() const override { return position_; }
  bool closed() const override { return false; }
  arrow::Status Write(const void* data, int64_t bytes) override {
    position_ += bytes;
    if (file_ == nullptr) return {};
    held_.append({static_cast<const char*>(data), static_cast<size_t>(bytes)});
    return held_.size() >= 256 << 10 ? Close() : arrow::Status();
  }
  arrow::Status Close() override {
    if (file_ != nullptr) file_->write_at(position_ - std::ssize(held_), held_.view());
    held_.truncate(0);
    return {};
  }

 private:
  File* file_;
  int64_t position_;
  ByteSink held_;
};

struct RowGroup {
  int64_t rows = 0;
  std::vector<ParquetChunk> columns;
};

/// The rows of each page.
std::vector<Chunk> cut_pages(const std::vector<Chunk>& chunks) {
  std::vector<Chunk> pages;
  for (size_t first = 0, end = 0; first < chunks.size(); first = end) {
    size_t rows = 0;
    size_t bytes = 0;
    for (; end < chunks.size() && rows < kLeastPageRows && bytes < kPageRowsBytes; ++end) {
      rows += chunks[end].size();
      bytes += chunks[end].byte_size();
    }
    for_each_slice(concat(std::span(chunks).subspan(first, end - first)), kPageRowsBytes,
                   [&](const Chunk& page) { pages.push_back(page); });
  }
  return pages;
}

class ParquetFile final : public Output {
 public:
  ParquetFile(Cluster& cluster, File& file, const OutputLayout& layout) : cluster_(cluster), file_(file) {
    PARQUET_THROW_NOT_OK(
        parquet::arrow::ToParquetSchema(to_arrow(layout.schema).get(), *properties_, &schema_));
    for (int i = 0; i < schema_->num_columns(); ++i)
      encoders_.emplace_back(schema_->Column(i)->type_length());
    if (!cluster.is_root()) return;
    footer_ = parquet::FileMetaDataBuilder::Make(schema_.get(), properties_)
                  ->Finish(layout.end_column ? arrow::key_value_metadata({kOpenEndKey}, {layout.open_end})
                                             : nullptr);
    file.write_at(0, kMagic);
  }

  void append(const Chunk& rows) override {
    for_each_slice(rows, kLargestGroupBytes, [&](const Chunk& slice) {
      appended_.push_back(slice);
      appended_bytes_ += slice.byte_size();
      if (appended_bytes_ >= kLargestGroupBytes) encode_group();
    });
  }

  void end_round() override {
    encode_group();
    // The size of the pages' headers does not depend on where they are.
    const auto counter = std::make_shared<PlacedStream>(nullptr, size_);
    write_groups(counter);
    const Cluster::Share share = cluster_.share(counter->position() - size_);
    const std::string described = write_groups(std::make_shared<PlacedStream>(&file_, size_ + share.before));
    groups_.clear();
    size_ += share.total;
    funnel(cluster_, described, [&](const Buffer& bytes) {
      auto length = static_cast<uint32_t>(bytes->size());
      footer_->AppendRowGroups(*parquet::FileMetaData::Make(bytes->data(), &length));
    });
    file_.stream_out(cluster_.is_root());
  }

  void commit() override {
    end_round();
    if (!cluster_.is_root()) return;
    PlacedStream stream(&file_, size_);
    parquet::WriteFileMetaData(*footer_, &stream);
    PARQUET_THROW_NOT_OK(stream.Close());
  }

 private:
  static constexpr size_t kLargestGroupBytes = 64 << 20;

  void encode_group() {
    if (appended_.empty()) return;
    const std::vector<Chunk> pages = cut_pages(std::exchange(appended_, {}));
    appended_bytes_ = 0;
    RowGroup& group = groups_.emplace_back();
    for (const Chunk& page : pages) group.rows += std::ssize(page);
    std::vector<Column> pieces(pages.size());
    for (size_t i = 0; i < encoders_.size(); ++i) {
      std::ranges::transform(pages, pieces.begin(), [&](const Chunk& page) { return page[i]; });
      group.columns.push_back(encoders_[i].encode(pieces, scratch_));
    }
  }

  /// Returns the metadata of a file with only these row groups; nothing if there are none.
  std::string write_groups(const std::shared_ptr<PlacedStream>& stream) const {
    std::shared_ptr<parquet::FileMetaData> all;
    for (const RowGroup& group : groups_) {
      const std::shared_ptr<parquet::FileMetaData> one = write_group(group, stream);
      if (all) {
        all->AppendRowGroups(*one);
      } else {
        all = one;
      }
    }
    PARQUET_THROW_NOT_OK(stream->Close());
    return all ? all->SerializeToString() : "";
  }

  std::shared_ptr<parquet::FileMetaData> write_group(const RowGroup& group,
                                                     const std::shared_ptr<PlacedStream>& stream) const {
    parquet::WriterProperties::Builder codecs;
    for (int i = 0; i < schema_->num_columns(); ++i)
      codecs.compression(schema_->Column(i)->path(), group.columns[i].codec);
    const auto file = parquet::FileMetaDataBuilder::Make(schema_.get(), codecs.build());
    parquet::RowGroupMetaDataBuilder* const metadata = file->AppendRowGroup();
    metadata->set_num_rows(group.rows);
    int64_t bytes = 0;
    for (const ParquetChunk& chunk : group.columns) {
      parquet::ColumnChunkMetaDataBuilder* const column = metadata->NextColumnChunk();
      column->SetStatistics(chunk.statistics);
      const auto writer = parquet::PageWriter::Open(stream, chunk.codec, column);
      if (chunk.dictionary) bytes += writer->WriteDictionaryPage(*chunk.dictionary);
      for (const parquet::DataPageV1& page : chunk.pages) bytes += writer->WriteDataPage(page);
      writer->Close(chunk.dictionary.has_value(), /*fallback=*/false);
    }
    metadata->Finish(bytes);
    return file->Finish();
  }

  Cluster& cluster_;
  File& file_;
  std::shared_ptr<parquet::WriterProperties> properties_ = parquet::default_writer_properties();
  std::shared_ptr<parquet::SchemaDescriptor> schema_;
  std::vector<ParquetColumnEncoder> encoders_;
  ByteSink scratch_;

  std::vector<Chunk> appended_;
  size_t appended_bytes_ = 0;
  std::vector<RowGroup> groups_;
  int64_t size_ = kMagic.size();
  std::unique_ptr<parquet::FileMetaData> footer_;  // On rank 0.
};

}  // namespace

OutputPointer write_parquet(Cluster& cluster, File& file, const OutputPlan& plan) {
  return std::make_unique<ParquetFile>(cluster, file, plan.layout);
}

}  // namespace zipper
