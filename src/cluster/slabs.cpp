#include "cluster/slabs.hpp"

#include <arrow/util/bit_util.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace zipper {
namespace {

constexpr int64_t kHugePageBytes = 2 << 20;
constexpr int64_t kLeastSlabBytes = 16 << 20;
constexpr int64_t kMostSlabBytes = 256 << 20;

Buffer allocate_huge(int64_t bytes) {
  const Buffer whole = allocate(bytes + kHugePageBytes);
  Buffer aligned = arrow::SliceMutableBuffer(whole, -whole->address() % kHugePageBytes, bytes);
  ::madvise(aligned->mutable_data(), bytes, MADV_HUGEPAGE);
  return aligned;
}

}  // namespace

Buffer Slabs::keep(const Buffer& buffer, int64_t held_bytes) {
  const int64_t bytes = arrow::bit_util::RoundUpToMultipleOf64(buffer->size());
  if (!slab_ || used_bytes_ + bytes > slab_->size()) {
    const int64_t slab_bytes = std::min(held_bytes / 4, kMostSlabBytes);
    if (slab_bytes < std::max(kLeastSlabBytes, 8 * bytes)) return buffer;
    slab_ = allocate_huge(slab_bytes);
    used_bytes_ = 0;
  }
  Buffer kept = arrow::SliceMutableBuffer(slab_, used_bytes_, buffer->size());
  std::memcpy(kept->mutable_data(), buffer->data(), buffer->size());
  used_bytes_ += bytes;
  return kept;
}

}  // namespace zipper
