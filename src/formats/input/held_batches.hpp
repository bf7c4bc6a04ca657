#pragma once

#include <arrow/record_batch.h>
#include <memory>
#include <vector>

namespace zipper {

/// A program's record batches, which can be read only once. The first are held, so that their size can be
/// judged before they are read in earnest.
class HeldBatches {
 public:
  explicit HeldBatches(std::shared_ptr<arrow::RecordBatchReader> reader);

  std::shared_ptr<arrow::Schema> schema() const { return reader_->schema(); }
  /// Exact where all are held. Otherwise a guess, which errs toward many.
  int64_t row_count() const { return has_ended_ ? held_rows_ : held_rows_ * 32; }
  /// Null past the last. Beyond those that are held, each index must follow the one before.
  std::shared_ptr<arrow::RecordBatch> at(size_t index);

 private:
  std::shared_ptr<arrow::RecordBatch> read();

  std::shared_ptr<arrow::RecordBatchReader> reader_;
  std::vector<std::shared_ptr<arrow::RecordBatch>> held_;
  int64_t held_rows_ = 0;
  size_t reads_ = 0;
  bool has_ended_ = false;
};

}  // namespace zipper
