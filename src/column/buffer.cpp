#include "column/buffer.hpp"

#include <arrow/memory_pool.h>
#include <arrow/result.h>
#include <sys/mman.h>

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper {

namespace {

/// Faulting in gigabytes 4 KiB at a time costs more than sorting them, but a small job is quicker on small
/// pages. So once the pool is large, the kernel is told that the region where it is growing may have huge
/// ones.
void advise_huge_pages(const arrow::Buffer& buffer) {
  constexpr uintptr_t kRegionBytes = 64 << 20;
  constexpr int64_t kLeastBufferBytes = 64 << 10;
  constexpr int64_t kLeastPoolBytes = 128 << 20;
  thread_local std::set<uintptr_t> advised;
  const uintptr_t region = buffer.address() / kRegionBytes * kRegionBytes;
  if (buffer.size() < kLeastBufferBytes ||
      arrow::default_memory_pool()->bytes_allocated() < kLeastPoolBytes || !advised.insert(region).second) {
    return;
  }
  ::madvise(const_cast<uint8_t*>(buffer.data()) - (buffer.address() - region), kRegionBytes, MADV_HUGEPAGE);
}

}  // namespace

Buffer allocate(size_t bytes) {
  auto buffer = arrow::AllocateResizableBuffer(static_cast<int64_t>(bytes + kSlackBytes));
  if (!buffer.ok() || !(*buffer)->Resize(static_cast<int64_t>(bytes), /*shrink_to_fit=*/false).ok()) {
    fail(Exit::system, "out of memory for {} more; lower --memory so that zipper spills sooner",
         size_text(static_cast<int64_t>(bytes)));
  }
  advise_huge_pages(**buffer);
  return std::move(*buffer);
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
