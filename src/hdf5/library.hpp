#pragma once

// What the reader and the writer share of the HDF5 library. Nothing outside this folder includes it.

#include <hdf5.h>

#include <string>
#include <utility>

#include "hdf5/element.hpp"

namespace zipper::hdf5 {

/// An identifier whose release involves no other rank.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Stops the library from printing errors. Call it before anything else.
void silence_library();

/// The innermost cause of the last call's failure.
std::string last_error();

/// Checks a call that works on memory alone, and so fails only through a bug or a lack of memory.
hid_t must(hid_t result);

/// The element's type, both in memory and in the files written here.
Handle type_of(Element element);

/// A dataspace of `length` elements that can grow to `limit`.
Handle line_of(hsize_t length, hsize_t limit);

/// The dataset's dataspace, with `count` elements from `first` selected.
Handle range_of(hid_t dataset, hsize_t first, hsize_t count);

}  // namespace zipper::hdf5
