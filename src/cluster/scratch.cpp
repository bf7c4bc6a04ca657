#include "cluster/scratch.hpp"

#include <utility>
#include "base/fail.hpp"

namespace zipper {

int64_t Scratch::put(std::string_view bytes) {
  if (!file_) file_ = File::anonymous(cluster_.scratch());
  file_->write_at(size_, bytes);
  cluster_.meter().bytes_spilled += std::ssize(bytes);
  return std::exchange(size_, size_ + std::ssize(bytes));
}

Buffer Scratch::get(Place place) const {
  Buffer bytes = allocate(place.bytes);
  ensure(file_ &&
         std::cmp_equal(file_->read_at(place.offset, bytes->mutable_data(), place.bytes), place.bytes));
  return bytes;
}

}  // namespace zipper
