#include "column/buffer.hpp"

#include <arrow/memory_pool.h>
#include <arrow/result.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper {

Buffer allocate(size_t bytes) {
  auto buffer = arrow::AllocateResizableBuffer(static_cast<int64_t>(bytes + kSlackBytes));
  if (!buffer.ok() || !(*buffer)->Resize(static_cast<int64_t>(bytes), /*shrink_to_fit=*/false).ok()) {
    fail(Exit::system, "out of memory for {} more; lower --memory so that zipper spills sooner",
         size_text(static_cast<int64_t>(bytes)));
  }
  return std::move(*buffer);
}

Buffer allocate_text(size_t bytes) {
  if (bytes > INT32_MAX) {
    fail(Exit::refused, "the rows of one key hold more than 2 GiB of one column, which is zipper's limit");
  }
  return allocate(bytes);
}

Buffer copy_to_buffer(std::string_view bytes) {
  Buffer buffer = allocate(bytes.size());
  bytes.copy(mutable_data<char>(buffer), bytes.size());
  return buffer;
}

void ByteSink::grow(size_t bytes) {
  capacity_ = std::max(size_ + bytes + 1, capacity_ * 2);
  Buffer larger = allocate(capacity_);
  view().copy(mutable_data<char>(larger), size_);
  buffer_ = std::move(larger);
  data_ = mutable_data<char>(buffer_);
}

Buffer ByteSink::finish() {
  reserve(0);
  Buffer whole = arrow::SliceMutableBuffer(buffer_, 0, static_cast<int64_t>(size_));
  *this = {};
  return whole;
}

}  // namespace zipper
