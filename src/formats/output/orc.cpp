// Each rank encodes its rows of a round as an ORC file in memory, and writes that file's stripes to their
// place. Rank 0 joins the tails.

#include <orc/OrcFile.hh>

#include "column/format.hpp"
#include "formats/output/orc_tail.hpp"
#include "formats/output/rounds.hpp"
#include "formats/output/writers.hpp"
#include "formats/typed_files.hpp"

namespace zipper {
namespace {

constexpr std::string_view kMagic = "ORC";
constexpr size_t kBatchRows = 4096;
constexpr uint64_t kBlockBytes = 64 << 10;

class MemoryOutput final : public orc::OutputStream {
 public:
  explicit MemoryOutput(ByteSink& bytes) : bytes_(bytes) {}
  uint64_t getLength() const override { return bytes_.size(); }
  uint64_t getNaturalWriteSize() const override { return kBlockBytes; }
  void write(const void* data, size_t size) override {
    bytes_.append({static_cast<const char*>(data), size});
  }
  const std::string& getName() const override { return name_; }
  void close() override {}

 private:
  ByteSink& bytes_;
  std::string name_;
};

class MemoryInput final : public orc::InputStream {
 public:
  explicit MemoryInput(std::string_view bytes) : bytes_(bytes) {}
  uint64_t getLength() const override { return bytes_.size(); }
  uint64_t getNaturalReadSize() const override { return kBlockBytes; }
  void read(void* out, uint64_t size, uint64_t offset) override {
    bytes_.copy(static_cast<char*>(out), size, offset);
  }
  const std::string& getName() const override { return name_; }

 private:
  std::string_view bytes_;
  std::string name_;
};

std::unique_ptr<orc::Type> orc_type(const Schema& schema) {
  constexpr std::array kKinds = {orc::BOOLEAN, orc::INT,    orc::LONG, orc::DOUBLE,   orc::DECIMAL,
                                 orc::STRING,  orc::BINARY, orc::DATE, orc::TIMESTAMP};
  std::unique_ptr<orc::Type> row = orc::createStructType();
  for (const auto& [name, type] : schema) {
    row->addStructField(name, type.kind == Kind::decimal
                                  ? orc::createDecimalType(type.precision, type.scale)
                                  : orc::createPrimitiveType(kKinds[static_cast<size_t>(type.kind)]));
  }
  return row;
}

template <class Batch, class T>
void copy_values(const Column& column, orc::ColumnVectorBatch& batch) {
  std::ranges::copy(column.values<T>(), static_cast<Batch&>(batch).data.data());
}

void fill_decimals(const Column& column, orc::ColumnVectorBatch& batch) {
  const std::span<const Int128> values = column.values<Int128>();
  if (auto* narrow = dynamic_cast<orc::Decimal64VectorBatch*>(&batch)) {
    narrow->scale = column.type().scale;
    std::ranges::copy(values, narrow->values.data());
    return;
  }
  auto& wide = static_cast<orc::Decimal128VectorBatch&>(batch);
  wide.scale = column.type().scale;
  std::ranges::transform(values, wide.values.data(), [](Int128 value) {
    return orc::Int128(static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value));
  });
}

void fill_timestamps(const OutputPlan& plan, size_t index, const Column& column,
                     orc::TimestampVectorBatch& batch) {
  const std::span<const int64_t> values = column.values<int64_t>();
  for (size_t row = 0; row < values.size(); ++row) {
    const int64_t rest = values[row] % kMicrosPerSecond;
    batch.data[row] = values[row] / kMicrosPerSecond - (rest < 0 ? 1 : 0);
    batch.nanoseconds[row] = (rest < 0 ? rest + kMicrosPerSecond : rest) * 1000;
    // ORC rounds seconds toward zero, and so spells these as it spells the second that follows.
    if (batch.data[row] == -1 && batch.nanoseconds[row] >= 1'000'000) {
      refuse_value(plan, index, to_text(column, row), "is within the last second before 1970; write parquet");
    }
  }
}

void fill(const OutputPlan& plan, size_t index, const Column& column, orc::ColumnVectorBatch& batch) {
  batch.numElements = column.size();
  batch.hasNulls = column.count_nulls() > 0;
  unpack_validity(column, 0, column.size(), reinterpret_cast<uint8_t*>(batch.notNull.data()));
  switch (column.type().kind) {
    case Kind::boolean:
      return copy_values<orc::LongVectorBatch, uint8_t>(column, batch);
    case Kind::int32:
    case Kind::date:
      return copy_values<orc::LongVectorBatch, int32_t>(column, batch);
    case Kind::int64:
      return copy_values<orc::LongVectorBatch, int64_t>(column, batch);
    case Kind::float64:
      return copy_values<orc::DoubleVectorBatch, double>(column, batch);
    case Kind::decimal:
      return fill_decimals(column, batch);
    case Kind::timestamp:
      return fill_timestamps(plan, index, column, static_cast<orc::TimestampVectorBatch&>(batch));
    default:
      auto& strings = static_cast<orc::StringVectorBatch&>(batch);
      for (size_t row = 0; row < column.size(); ++row) {
        strings.data[row] = const_cast<char*>(column.text(row).data());  // The writer only reads it.
        strings.length[row] = std::ssize(column.text(row));
      }
  }
}

class OrcFile final : public Output {
 public:
  OrcFile(Cluster& cluster, File& file, const OutputPlan& plan)
      : cluster_(cluster), file_(file), plan_(plan), type_(orc_type(plan.layout.schema)) {
    if (!cluster.is_root()) return;
    start_piece();
    tail_.emplace(finish_piece()->getSerializedFileTail());
    file.write_at(0, kMagic);
  }

  void append(const Chunk& rows) override {
    for (size_t begin = 0; begin < rows.size(); begin += kBatchRows) {
      if (!writer_) start_piece();
      const Chunk slice = rows.slice(begin, std::min(kBatchRows, rows.size() - begin));
      auto& batch = static_cast<orc::StructVectorBatch&>(*batch_);
      batch.resize(slice.size());
      batch.numElements = slice.size();
      std::fill_n(batch.notNull.data(), slice.size(), 1);
      for (size_t i = 0; i < slice.columns.size(); ++i) {
        batch.fields[i]->resize(slice.size());
        fill(plan_, i, slice[i], *batch.fields[i]);
      }
      writer_->add(batch);
    }
  }

  void end_round() override {
    const std::unique_ptr<orc::Reader> piece = writer_ ? finish_piece() : nullptr;
    Place place;
    if (piece) {
      const auto last = piece->getStripe(piece->getNumberOfStripes() - 1);
      place.stripes_bytes = static_cast<int64_t>(last->getOffset() + last->getLength() - kMagic.size());
      place.statistics_bytes = piece->getStripeStatisticsLength();
    }
    const Cluster::Share share = cluster_.share(place.stripes_bytes);
    place.shift_bytes = stripes_bytes_ + share.before;
    stripes_bytes_ += share.total;
    ByteSink message;
    if (piece) {
      const std::string_view bytes = piece_.view().substr(kMagic.size());
      file_.write_at(std::ssize(kMagic) + place.shift_bytes, bytes.substr(0, place.stripes_bytes));
      message.append_value(place);
      message.append(bytes.substr(place.stripes_bytes, place.statistics_bytes));
      message.append(piece->getSerializedFileTail());
    }
    funnel(cluster_, message.view(), [&](const Buffer& received) {
      const Place theirs = *received->data_as<Place>();
      const std::string_view rest = std::string_view(*received).substr(sizeof(Place));
      tail_->add(rest.substr(theirs.statistics_bytes), rest.substr(0, theirs.statistics_bytes),
                 theirs.shift_bytes);
    });
    file_.stream_out(cluster_.is_root());
  }

  void commit() override {
    end_round();
    const int64_t content_bytes = std::ssize(kMagic) + stripes_bytes_;
    if (cluster_.is_root()) file_.write_at(content_bytes, tail_->finish(content_bytes));
  }

 private:
  struct Place {
    int64_t stripes_bytes = 0;
    int64_t shift_bytes = 0;
    uint64_t statistics_bytes = 0;
  };

  void start_piece() {
    orc::WriterOptions options;
    options.setCompression(orc::CompressionKind_SNAPPY).setCompressionBlockSize(kBlockBytes);
    options.setOutputBufferCapacity(kBlockBytes);
    piece_.truncate(0);
    writer_ = orc::createWriter(*type_, &stream_, options);
    if (plan_.layout.end_column) writer_->addUserMetadata(kOpenEndKey, plan_.layout.open_end);
    if (!batch_) batch_ = writer_->createRowBatch(1);
  }

  std::unique_ptr<orc::Reader> finish_piece() {
    std::exchange(writer_, nullptr)->close();
    return orc::createReader(std::make_unique<MemoryInput>(piece_.view()), {});
  }

  Cluster& cluster_;
  File& file_;
  OutputPlan plan_;
  std::unique_ptr<orc::Type> type_;
  ByteSink piece_;
  MemoryOutput stream_{piece_};
  std::unique_ptr<orc::Writer> writer_;
  std::unique_ptr<orc::ColumnVectorBatch> batch_;
  int64_t stripes_bytes_ = 0;
  std::optional<OrcTail> tail_;  // On rank 0.
};

}  // namespace

OutputPointer write_orc(Cluster& cluster, File& file, const OutputPlan& plan) {
  return std::make_unique<OrcFile>(cluster, file, plan);
}

}  // namespace zipper
