#pragma once

#include <arrow/buffer.h>

#include <cstddef>
#include <memory>
#include <string_view>

namespace zipper {

using Buffer = std::shared_ptr<arrow::Buffer>;

/// Bytes past the end of every buffer that may be read, and written while it is being filled, so that short
/// values are copied with one fixed-size move.
inline constexpr size_t kSlackBytes = 64;

/// Uninitialised memory from Arrow's pool, followed by `kSlackBytes`.
Buffer allocate(size_t bytes);
/// The same for the bytes of a column of strings, which are refused past 2 GiB.
Buffer allocate_text(size_t bytes);
Buffer copy_to_buffer(std::string_view bytes);

template <class T>
T* mutable_data(const Buffer& buffer) {
  return reinterpret_cast<T*>(buffer->mutable_data());
}

/// Copies `bytes` bytes, and may read and write up to 32 more.
inline void copy_with_slack(char* to, const char* from, size_t bytes) {
  if (bytes <= 32) [[likely]] {
    __builtin_memcpy(to, from, 32);
  } else {
    __builtin_memcpy(to, from, bytes);
  }
}

/// A buffer that grows at its end, and keeps `kSlackBytes` behind whatever is reserved.
class ByteSink {
 public:
  size_t size() const { return size_; }
  char* data() const { return data_; }
  std::string_view view() const { return {data_, size_}; }

  /// Makes room for `bytes` more, and returns where they go. `advance` then keeps as many as were written.
  char* reserve(size_t bytes) {
    if (size_ + bytes >= capacity_) [[unlikely]] {
      grow(bytes);
    }
    return data_ + size_;
  }
  void advance(size_t bytes) { size_ += bytes; }
  void append(std::string_view bytes) { advance(bytes.copy(reserve(bytes.size()), bytes.size())); }
  template <class T>
  void append_value(const T& value) {
    __builtin_memcpy(reserve(sizeof(T)), &value, sizeof(T));
    advance(sizeof(T));
  }
  /// Shrinks, and keeps the memory.
  void truncate(size_t bytes) { size_ = bytes; }
  /// Hands over the bytes, and leaves the sink empty.
  Buffer finish();

 private:
  void grow(size_t bytes);

  Buffer buffer_;
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace zipper
