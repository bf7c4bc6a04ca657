#include "hdf5/reader.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "hdf5/library.hpp"

namespace zipper::hdf5 {
namespace {

constexpr hssize_t kLargestAttributeBytes = 64 << 20;

/// Checks calls that depend on what a file holds.
struct Checker {
  std::string path;

  [[noreturn]] void refuse(const std::string& problem) const {
    fail(Exit::refused, "{}: {}", printable(path), problem);
  }
  hid_t operator()(hid_t result) const {
    if (result < 0)
      refuse(
          std::format("cannot be read as HDF5 ({}); if it is damaged, write or copy it again", last_error()));
    return result;
  }
};

std::optional<Element> element_of(hid_t type) {
  const size_t bytes = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_INTEGER: {
      const size_t bits = bytes * 8 + (H5Tget_sign(type) == H5T_SGN_NONE ? 1 : 0);
      if (bytes > 8) return std::nullopt;
      return bits <= 32 ? Element::int32 : bits <= 64 ? Element::int64 : Element::uint64;
    }
    case H5T_FLOAT:
      return bytes <= 8 ? std::optional(Element::float64) : std::nullopt;
    default:
      for (const Element element : {Element::boolean, Element::int128}) {
        if (H5Tequal(type, type_of(element)) > 0) return element;
      }
      return std::nullopt;
  }
}

std::vector<std::string> read_variable_strings(const Checker& check, hid_t attribute, hid_t type, hid_t space,
                                               size_t count) {
  std::vector<char*> texts(count);
  check(H5Aread(attribute, type, static_cast<void*>(texts.data())));
  std::vector<std::string> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = texts[i] != nullptr ? texts[i] : "";
  check(H5Treclaim(type, space, H5P_DEFAULT, static_cast<void*>(texts.data())));
  return values;
}

}  // namespace

struct Array::State {
  Checker check;
  Handle dataset;
  Handle type;
  std::optional<Element> element;
  int64_t length = 0;

  void read(int64_t first, int64_t count, hid_t as, void* out) const {
    ensure(first >= 0 && count >= 0 && count <= length - first);
    if (count > 0)
      check(H5Dread(dataset, as, line_of(count, count), range_of(dataset, first, count), H5P_DEFAULT, out));
  }
};

std::optional<Element> Array::element() const { return state_->element; }
bool Array::holds_bytes() const { return state_->element && H5Tget_size(state_->type) == 1; }
int64_t Array::length() const { return state_->length; }
void Array::read(int64_t first, int64_t count, Element as, void* out) const {
  state_->read(first, count, type_of(as), out);
}
void Array::read_bytes(int64_t first, int64_t count, void* out) const {
  state_->read(first, count, state_->type, out);
}

struct Reader::State {
  Checker check;
  Handle file;

  std::optional<Handle> attribute(const std::string& object, const std::string& name) const {
    if (check(H5Aexists_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT)) == 0) return std::nullopt;
    return Handle(check(H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)));
  }

  /// With no cache, HDF5 reads plain chunks straight into the caller's memory.
  Handle open_dataset(const std::string& path, size_t cache_bytes) const {
    const Handle access(must(H5Pcreate(H5P_DATASET_ACCESS)));
    must(H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, cache_bytes, 1.0));
    return Handle(check(H5Dopen2(file, path.c_str(), access)));
  }
};

Reader::Reader(const std::string& path) : state_(new State{.check = {path}}) {
  silence_library();
  const Handle access(must(H5Pcreate(H5P_FILE_ACCESS)));
  must(H5Pset_fapl_sec2(access));
  must(H5Pset_file_locking(access, false, true));  // Shared file systems often have no locks.
  state_->file = Handle(state_->check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access)));
}

Reader::~Reader() = default;

Reader::Object Reader::find(const std::string& path) const {
  const Checker& check = state_->check;
  H5O_info2_t object{.type = H5O_TYPE_GROUP};
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string step = path.substr(0, end);
    if (object.type != H5O_TYPE_GROUP || check(H5Lexists(state_->file, step.c_str(), H5P_DEFAULT)) == 0) {
      return Object::none;
    }
    H5L_info2_t link{};
    check(H5Lget_info2(state_->file, step.c_str(), &link, H5P_DEFAULT));
    if (link.type != H5L_TYPE_HARD)
      check.refuse(std::format("{} is a link; store the values themselves there", quote(step)));
    check(H5Oget_info_by_name3(state_->file, step.c_str(), &object, H5O_INFO_BASIC, H5P_DEFAULT));
  }
  return object.type == H5O_TYPE_GROUP     ? Object::group
         : object.type == H5O_TYPE_DATASET ? Object::dataset
                                           : Object::none;
}

Array Reader::open(const std::string& path) const {
  const Checker& check = state_->check;
  if (find(path) != Object::dataset) check.refuse(std::format("it has no dataset {}", quote(path)));
  Handle dataset = state_->open_dataset(path, 0);
  const Handle creation(check(H5Dget_create_plist(dataset)));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || check(H5Pget_external_count(creation)) > 0) {
    check.refuse(std::format("the values of {} lie in other files; store them in this one", quote(path)));
  }
  Handle type(check(H5Dget_type(dataset)));
  const Handle space(check(H5Dget_space(dataset)));
  hsize_t length = 0;
  std::optional<Element> element;
  if (check(H5Sget_simple_extent_ndims(space)) == 1) {
    check(H5Sget_simple_extent_dims(space, &length, nullptr));
    element = element_of(type);
  }
  // What was never written would read as zeros.
  hsize_t stored = H5Dget_storage_size(dataset) / std::max<size_t>(H5Tget_size(type), 1);
  if (element && check(H5Pget_nfilters(creation)) > 0) {
    hsize_t chunk = 0;
    check(H5Pget_chunk(creation, 1, &chunk));
    check(H5Dget_num_chunks(dataset, space, &stored));
    stored *= chunk;
    dataset = Handle();
    dataset = state_->open_dataset(path, chunk * H5Tget_size(type));  // So that a chunk is decoded once.
  }
  if (element && (stored < length || length > INT64_MAX / 32)) {
    check.refuse(std::format("the dataset {} was not wholly written; write the file again", quote(path)));
  }
  Array array;
  array.state_ = std::make_shared<Array::State>(check, std::move(dataset), std::move(type), element, length);
  return array;
}

std::optional<int64_t> Reader::integer_attribute(const std::string& object, const std::string& name) const {
  const Checker& check = state_->check;
  const std::optional<Handle> attribute = state_->attribute(object, name);
  if (!attribute) return std::nullopt;
  if (H5Tget_class(Handle(check(H5Aget_type(*attribute)))) != H5T_INTEGER ||
      H5Sget_simple_extent_npoints(Handle(check(H5Aget_space(*attribute)))) != 1) {
    check.refuse(std::format("the attribute {} of {} is not one integer", quote(name), quote(object)));
  }
  int64_t value = 0;
  check(H5Aread(*attribute, H5T_NATIVE_INT64, &value));
  return value;
}

std::optional<std::vector<std::string>> Reader::text_attribute(const std::string& object,
                                                               const std::string& name) const {
  const Checker& check = state_->check;
  const std::optional<Handle> attribute = state_->attribute(object, name);
  if (!attribute) return std::nullopt;
  const Handle type(check(H5Aget_type(*attribute)));
  const Handle space(check(H5Aget_space(*attribute)));
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  const auto width = static_cast<hssize_t>(H5Tget_size(type));
  if (H5Tget_class(type) != H5T_STRING || count < 1 || width < 1 || count > kLargestAttributeBytes / width) {
    check.refuse(
        std::format("the attribute {} of {} is not one or more strings", quote(name), quote(object)));
  }
  if (check(H5Tis_variable_str(type)) > 0)
    return read_variable_strings(check, *attribute, type, space, count);
  std::string padded(count * width, '\0');
  check(H5Aread(*attribute, type, padded.data()));
  std::vector<std::string> values;
  for (const char* at = padded.data(); at != padded.data() + padded.size(); at += width) {
    values.emplace_back(at, ::strnlen(at, width));
  }
  return values;
}

}  // namespace zipper::hdf5
