#include <arrow/array.h>
#include <arrow/record_batch.h>

#include "formats/input/held_batches.hpp"
#include "formats/input/typed_source.hpp"

namespace zipper {
namespace {

class Batches final : public Source {
 public:
  explicit Batches(HeldBatches& batches) : batches_(batches) {
    const std::shared_ptr<arrow::Schema> schema = batches.schema();
    for (const auto& field : schema->fields())
      columns_.push_back(column_from_arrow(field->name(), *field->type()));
  }

  const std::vector<InputColumn>& columns() const override { return columns_; }
  int64_t row_count() const override { return batches_.row_count(); }
  void start(SourceRequest request) override { request_ = std::move(request); }

  std::optional<SourceRows> next() override {
    while (!batch_ || taken_ == batch_->num_rows()) {
      batch_ = batches_.at(next_batch_);
      if (!batch_) return std::nullopt;
      ++next_batch_;
      taken_ = 0;
    }
    const int64_t count = std::min(pace_.rows(), batch_->num_rows() - taken_);
    SourceRows rows{.first_row = next_row_};
    for (const size_t column : request_.columns) {
      const auto slice = batch_->column(static_cast<int>(column))->Slice(taken_, count);
      rows.values.columns.push_back(from_arrow(*slice, refuse_in(request_, next_row_, column)));
    }
    pace_.learn(rows.values, request_.chunk_bytes);
    taken_ += count;
    next_row_ += count;
    return rows;
  }

 private:
  HeldBatches& batches_;
  size_t next_batch_ = 0;
  std::vector<InputColumn> columns_;
  SourceRequest request_;
  Pace pace_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  int64_t taken_ = 0;
  int64_t next_row_ = 0;
};

}  // namespace

InputColumn column_from_arrow(std::string name, const arrow::DataType& type) {
  InputColumn column{.name = std::move(name), .type = type_from_arrow(type)};
  if (type.id() == arrow::Type::DICTIONARY) {
    return column_from_arrow(column.name, *static_cast<const arrow::DictionaryType&>(type).value_type());
  }
  if (type.id() == arrow::Type::TIMESTAMP)
    column.zoned = !static_cast<const arrow::TimestampType&>(type).timezone().empty();
  if (!column.type) {
    column.unreadable = type.num_fields() > 0
                            ? "is nested"
                            : std::format("has the type {}, which zipper lacks", printable(type.ToString()));
  }
  return column;
}

std::unique_ptr<Source> open_batches(HeldBatches& batches) { return std::make_unique<Batches>(batches); }

}  // namespace zipper
