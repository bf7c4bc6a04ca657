// Through the ORC library itself: Arrow's adapter gives times only as nanoseconds, which end in 2262.

#include <orc/OrcFile.hh>
#include <sstream>

#include "column/builder.hpp"
#include "column/calendar.hpp"
#include "formats/input/typed_source.hpp"
#include "formats/typed_files.hpp"

namespace zipper {
namespace {

InputColumn column_of(std::string name, const orc::Type& type) {
  InputColumn column{.name = std::move(name), .zoned = type.getKind() == orc::TIMESTAMP_INSTANT};
  switch (type.getKind()) {
    case orc::BOOLEAN:
      column.type = Kind::boolean;
      break;
    case orc::BYTE:
    case orc::SHORT:
    case orc::INT:
      column.type = Kind::int32;
      break;
    case orc::LONG:
      column.type = Kind::int64;
      break;
    case orc::FLOAT:
    case orc::DOUBLE:
      column.type = Kind::float64;
      break;
    case orc::STRING:
    case orc::VARCHAR:
    case orc::CHAR:
      column.type = Kind::string;
      break;
    case orc::BINARY:
      column.type = Kind::binary;
      break;
    case orc::DATE:
      column.type = Kind::date;
      break;
    case orc::TIMESTAMP:
    case orc::TIMESTAMP_INSTANT:
      column.type = Kind::timestamp;
      break;
    default:
      const uint64_t digits = type.getPrecision();
      if (type.getKind() == orc::DECIMAL && digits >= 1 && digits <= kMaxDecimalPrecision &&
          type.getScale() <= digits) {
        column.type = Type::decimal(static_cast<int>(digits), static_cast<int>(type.getScale()));
      } else {
        column.unreadable = type.getSubtypeCount() > 0 ? "is nested"
                                                       : std::format("has the type {}, which zipper lacks",
                                                                     printable(type.toString()));
      }
  }
  return column;
}

/// Calls `append(builder, row)` for each row that is not NULL.
template <class Append>
Column build(const orc::ColumnVectorBatch& batch, Type type, Append append) {
  ColumnBuilder builder(type, batch.numElements);
  const char* const valid = batch.hasNulls ? batch.notNull.data() : nullptr;
  for (size_t row = 0; row < batch.numElements; ++row) {
    valid == nullptr || valid[row] != 0 ? append(builder, row) : builder.append_null();
  }
  return builder.finish();
}

template <class T>
Column read_integers(const orc::ColumnVectorBatch& batch, Type type, const OnUnfitValue& on_unfit) {
  const int64_t* const values = dynamic_cast<const orc::LongVectorBatch&>(batch).data.data();
  return build(batch, type, [&](ColumnBuilder& out, size_t row) {
    if (!std::in_range<T>(values[row]))
      on_unfit(row, std::to_string(values[row]), "does not fit its own type, " + type_name(type));
    out.append(static_cast<T>(values[row]));
  });
}

Column read_decimals(const orc::ColumnVectorBatch& batch, Type type) {
  if (const auto* narrow = dynamic_cast<const orc::Decimal64VectorBatch*>(&batch)) {
    return build(batch, type,
                 [&](ColumnBuilder& out, size_t row) { out.append<Int128>(narrow->values.data()[row]); });
  }
  const orc::Int128* const values = dynamic_cast<const orc::Decimal128VectorBatch&>(batch).values.data();
  return build(batch, type, [&](ColumnBuilder& out, size_t row) {
    out.append(Int128{values[row].getHighBits()} << 64 | values[row].getLowBits());
  });
}

Column read_timestamps(const orc::TimestampVectorBatch& batch, const OnUnfitValue& on_unfit) {
  return build(batch, Kind::timestamp, [&](ColumnBuilder& out, size_t row) {
    const int64_t seconds = batch.data.data()[row];
    const int64_t nanos = batch.nanoseconds.data()[row];
    const Int128 micros = Int128{seconds} * kMicrosPerSecond + nanos / 1000;
    if (nanos % 1000 != 0 || micros != static_cast<int64_t>(micros)) {
      on_unfit(
          row, std::format("{} s and {} ns since 1970", seconds, nanos),
          std::format("is {} than a timestamp can hold; change it where it is made, or --skip the column",
                      nanos % 1000 != 0 ? "finer" : "further off"));
    }
    out.append(static_cast<int64_t>(micros));
  });
}

Column read_column(const orc::ColumnVectorBatch& batch, Type type, const OnUnfitValue& on_unfit) {
  switch (type.kind) {
    case Kind::boolean:
      return read_integers<uint8_t>(batch, type, on_unfit);
    case Kind::int32:
    case Kind::date:
      return read_integers<int32_t>(batch, type, on_unfit);
    case Kind::int64:
      return read_integers<int64_t>(batch, type, on_unfit);
    case Kind::float64:
      return build(batch, type,
                   [values = dynamic_cast<const orc::DoubleVectorBatch&>(batch).data.data()](
                       ColumnBuilder& out, size_t row) { out.append(values[row]); });
    case Kind::decimal:
      return read_decimals(batch, type);
    case Kind::timestamp:
      return read_timestamps(dynamic_cast<const orc::TimestampVectorBatch&>(batch), on_unfit);
    default:
      const auto& texts = dynamic_cast<const orc::StringVectorBatch&>(batch);
      return build(batch, type, [&](ColumnBuilder& out, size_t row) {
        if (texts.length.data()[row] < 0) throw orc::ParseError("a string has a negative length");
        out.append_text({texts.data.data()[row], static_cast<size_t>(texts.length.data()[row])});
      });
  }
}

class Orc final : public Source {
 public:
  explicit Orc(const std::string& path) : path_(path) {
    orc::ReaderOptions options;
    file_ = orc::createReader(orc::readLocalFile(path), options.setErrorStream(warnings_));
    const orc::Type& row = file_->getType();
    if (row.getKind() != orc::STRUCT) throw orc::ParseError("its rows are not records");
    for (size_t i = 0; i < row.getSubtypeCount(); ++i)
      columns_.push_back(column_of(row.getFieldName(i), *row.getSubtype(i)));
    for (size_t stripe = 0; stripe < file_->getNumberOfStripes(); ++stripe) {
      if (__builtin_add_overflow(rows_, file_->getStripe(stripe)->getNumberOfRows(), &rows_)) rows_ = -1;
    }
    if (!std::cmp_equal(rows_, file_->getNumberOfRows()))
      throw orc::ParseError("its stripes do not add up to its rows");
  }

  const std::vector<InputColumn>& columns() const override { return columns_; }
  int64_t row_count() const override { return rows_; }
  std::string open_end() const override {
    return file_->hasMetadataValue(kOpenEndKey) ? file_->getMetadataValue(kOpenEndKey) : "";
  }
  void start(SourceRequest request) override { request_ = std::move(request); }

  std::optional<SourceRows> next() override {
    return reading(path_, "ORC", [&]() -> std::optional<SourceRows> {
      if (next_row_ == stripe_end_ && !open_next_stripe()) return std::nullopt;
      const auto batch = stripe_->createRowBatch(std::min(pace_.rows(), stripe_end_ - next_row_));
      if (!stripe_->next(*batch) || batch->numElements == 0)
        throw orc::ParseError("a stripe has too few rows");
      SourceRows rows{.first_row = next_row_};
      for (const orc::ColumnVectorBatch* field : dynamic_cast<orc::StructVectorBatch&>(*batch).fields) {
        const size_t column = request_.columns.at(rows.values.columns.size());
        const OnUnfitValue on_unfit = refuse_in(request_, next_row_, column);
        rows.values.columns.push_back(adopt(read_column(*field, *columns_[column].type, on_unfit), on_unfit));
      }
      pace_.learn(rows.values, request_.chunk_bytes);
      next_row_ += static_cast<int64_t>(batch->numElements);
      return rows;
    });
  }

 private:
  /// Of the requested columns, as far as the file tells.
  int64_t text_bytes_in(uint64_t stripe) const {
    if (stripe >= file_->getNumberOfStripeStatistics()) return 0;
    const auto statistics = file_->getStripeStatistics(stripe, /*includeRowIndex=*/false);
    uint64_t bytes = 0;
    for (const size_t column : request_.columns) {
      const uint64_t id = file_->getType().getSubtype(column)->getColumnId();
      if (id >= statistics->getNumberOfColumns()) continue;
      const auto add = [&](const auto* of) {
        bytes += of && of->hasTotalLength() ? of->getTotalLength() : 0;
      };
      add(dynamic_cast<const orc::StringColumnStatistics*>(statistics->getColumnStatistics(id)));
      add(dynamic_cast<const orc::BinaryColumnStatistics*>(statistics->getColumnStatistics(id)));
    }
    return static_cast<int64_t>(bytes);
  }

  bool open_next_stripe() {
    while (next_stripe_ < file_->getNumberOfStripes()) {
      const auto stripe = file_->getStripe(next_stripe_++);
      next_row_ = stripe_end_;
      stripe_end_ += static_cast<int64_t>(stripe->getNumberOfRows());
      if (!owns_group(request_, next_row_, stripe_end_ - next_row_)) continue;
      orc::RowReaderOptions options;
      options.include(std::list<uint64_t>(request_.columns.begin(), request_.columns.end()))
          .range(stripe->getOffset(), 1);
      stripe_ = file_->createRowReader(options);
      pace_.enter_group(stripe_end_ - next_row_, text_bytes_in(next_stripe_ - 1), request_.chunk_bytes);
      return true;
    }
    next_row_ = stripe_end_;
    return false;
  }

  std::string path_;
  std::ostringstream warnings_;  // Else the library prints them, once a rank.
  std::unique_ptr<orc::Reader> file_;
  std::vector<InputColumn> columns_;
  int64_t rows_ = 0;

  SourceRequest request_;
  Pace pace_;
  std::unique_ptr<orc::RowReader> stripe_;
  uint64_t next_stripe_ = 0;
  int64_t next_row_ = 0;
  int64_t stripe_end_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_orc(const std::string& path) {
  return reading(path, "ORC", [&] { return std::make_unique<Orc>(path); });
}

}  // namespace zipper
