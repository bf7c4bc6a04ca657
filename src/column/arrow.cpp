#include "column/arrow.hpp"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/bitmap_generate.h>

namespace zipper {
namespace {

std::shared_ptr<arrow::DataType> arrow_type(Type type) {
  return type.kind == Kind::boolean ? arrow::boolean() : Column::nulls(type, 0).array()->type;
}

}  // namespace

std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema) {
  arrow::FieldVector fields;
  for (const Field& field : schema) fields.push_back(arrow::field(field.name, arrow_type(field.type)));
  return arrow::schema(std::move(fields));
}

std::shared_ptr<arrow::Array> to_arrow(const Column& column) {
  if (column.type().kind != Kind::boolean) return arrow::MakeArray(column.array());
  const std::shared_ptr<arrow::ArrayData> data = column.array()->Copy();
  const Buffer bits = allocate((data->offset + data->length + 7) / 8);
  std::fill_n(bits->mutable_data(), bits->size(), 0);
  const uint8_t* values = column.values<uint8_t>().data();
  arrow::internal::GenerateBitsUnrolled(bits->mutable_data(), data->offset, data->length,
                                        [&] { return *values++ != 0; });
  data->type = arrow::boolean();
  data->buffers[1] = bits;
  return arrow::MakeArray(data);
}

std::shared_ptr<arrow::RecordBatch> to_arrow(std::shared_ptr<arrow::Schema> schema, const Chunk& rows) {
  arrow::ArrayVector arrays;
  for (const Column& column : rows.columns) arrays.push_back(to_arrow(column));
  return arrow::RecordBatch::Make(std::move(schema), std::ssize(rows), std::move(arrays));
}

}  // namespace zipper
