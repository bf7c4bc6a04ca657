#include "formats/input/held_batches.hpp"

#include <arrow/type.h>
#include <arrow/util/byte_size.h>
#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) fail(Exit::refused, "cannot read the record batches: {}", printable(status.ToString()));
}

}  // namespace

HeldBatches::HeldBatches(std::shared_ptr<arrow::RecordBatchReader> reader) : reader_(std::move(reader)) {
  constexpr int64_t kHeldBytes = 32 << 20;
  for (int64_t bytes = 0; bytes < kHeldBytes;) {
    const std::shared_ptr<arrow::RecordBatch> batch = read();
    has_ended_ = !batch;
    if (has_ended_) break;
    bytes += arrow::util::ReferencedBufferSize(*batch).ValueOr(kHeldBytes);
    held_rows_ += batch->num_rows();
    held_.push_back(batch);
  }
}

std::shared_ptr<arrow::RecordBatch> HeldBatches::at(size_t index) {
  if (index < held_.size()) return held_[index];
  if (has_ended_) return nullptr;
  ensure(index == reads_);
  return read();
}

std::shared_ptr<arrow::RecordBatch> HeldBatches::read() {
  std::shared_ptr<arrow::RecordBatch> batch;
  check(reader_->ReadNext(&batch));
  if (!batch) return nullptr;
  ++reads_;
  if (!batch->schema()->Equals(*schema())) check(arrow::Status::Invalid("a batch has another schema"));
  check(batch->ValidateFull());
  return batch;
}

}  // namespace zipper
