#include "hdf5/library.hpp"

#include <bit>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper::hdf5 {

static_assert(std::endian::native == std::endian::little, "stored values are the bytes in memory");

void silence_library() { must(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr)); }

std::string last_error() {
  std::string cause = "HDF5 gave no reason";
  const H5E_walk2_t keep_first = [](unsigned depth, const H5E_error2_t* error, void* out) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = printable(error->desc);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  return cause;
}

hid_t must(hid_t result) {
  if (result < 0) fail(Exit::system, "the HDF5 library failed: {}", last_error());
  return result;
}

Handle type_of(Element element) {
  switch (element) {
    case Element::uint8:
      return Handle(must(H5Tcopy(H5T_STD_U8LE)));
    case Element::int32:
      return Handle(must(H5Tcopy(H5T_STD_I32LE)));
    case Element::int64:
      return Handle(must(H5Tcopy(H5T_STD_I64LE)));
    case Element::uint64:
      return Handle(must(H5Tcopy(H5T_STD_U64LE)));
    case Element::float64:
      return Handle(must(H5Tcopy(H5T_IEEE_F64LE)));
    case Element::boolean: {
      Handle type(must(H5Tenum_create(H5T_STD_I8LE)));
      for (const int8_t value : {0, 1}) must(H5Tenum_insert(type, value != 0 ? "TRUE" : "FALSE", &value));
      return type;
    }
    default: {
      Handle type(must(H5Tcreate(H5T_COMPOUND, 16)));
      must(H5Tinsert(type, "low", 0, H5T_STD_U64LE));
      must(H5Tinsert(type, "high", 8, H5T_STD_I64LE));
      return type;
    }
  }
}

Handle line_of(hsize_t length, hsize_t limit) { return Handle(must(H5Screate_simple(1, &length, &limit))); }

Handle range_of(hid_t dataset, hsize_t first, hsize_t count) {
  Handle space(must(H5Dget_space(dataset)));
  must(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  return space;
}

}  // namespace zipper::hdf5
