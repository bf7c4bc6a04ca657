#include "hdf5/writer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <vector>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "hdf5/library.hpp"

namespace zipper::hdf5 {
namespace {

constexpr int64_t kLargestWriteBytes = int64_t{1} << 30;
constexpr int64_t kSmallestAlignedBytes = 64 << 10;

// Generous sizes of metadata, for reserving disk space. Closing the file gives back what was not used.
constexpr int64_t kFileMetadataBytes = 32 << 10;
constexpr int64_t kObjectMetadataBytes = 4 << 10;
constexpr int64_t kChunkMetadataBytes = 128;

/// Does nothing on a file system that cannot reserve space; a full disk then shows in a write.
void reserve_space(const File& file, int64_t begin, int64_t end) {
  while (end > begin && ::fallocate(file.descriptor(), 0, begin, end - begin) != 0) {
    if (errno == EOPNOTSUPP || errno == ENOSYS) return;
    if (errno != EINTR) fail_errno("write", file.path());
  }
}

/// MPI-IO hides the system's reason behind its own, but leaves it in `errno`.
std::string cause_of_failure() {
  const int cause = errno;
  return cause == ENOSPC || cause == EDQUOT || cause == EIO || cause == EFBIG ? std::strerror(cause)
                                                                              : last_error();
}

/// Creation properties that keep the clock out of the file.
Handle timeless(hid_t property_class) {
  Handle properties(must(H5Pcreate(property_class)));
  must(H5Pset_obj_track_times(properties, false));
  return properties;
}

Handle parallel_access(MPI_Comm communicator, int64_t alignment_bytes) {
  Handle access(must(H5Pcreate(H5P_FILE_ACCESS)));
  // The 1.8 format has checksums on its metadata, and every reader in use knows it.
  must(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  must(H5Pset_alignment(access, std::max(alignment_bytes, kSmallestAlignedBytes), alignment_bytes));
  H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  must(H5Pget_mdc_config(access, &cache));
  // With one rank writing the metadata, one rank reports a failure to write it.
  cache.metadata_write_strategy = H5AC_METADATA_WRITE_STRATEGY__PROCESS_0_ONLY;
  must(H5Pset_mdc_config(access, &cache));
  must(H5Pset_fapl_mpio(access, communicator, MPI_INFO_NULL));
  return access;
}

Handle utf8_names(hid_t property_class) {
  Handle properties(must(H5Pcreate(property_class)));
  must(H5Pset_char_encoding(properties, H5T_CSET_UTF8));
  return properties;
}

/// Strings have a fixed length, as parallel HDF5 has no others.
Handle string_type(size_t bytes) {
  Handle type(must(H5Tcopy(H5T_C_S1)));
  must(H5Tset_size(type, bytes));
  must(H5Tset_strpad(type, H5T_STR_NULLPAD));
  must(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

}  // namespace

struct Writer::State {
  struct Open {
    hid_t id;
    Handle type;
    int64_t element_bytes;
    int64_t chunk_length;
    int64_t allocated_length;
  };

  Cluster& cluster;
  /// Open beside MPI-IO's own descriptor from before the first write, so that its sync reports every error.
  std::optional<File> file;
  hid_t id = H5I_INVALID_HID;
  std::vector<Open> datasets;
  int64_t alignment_bytes = 0;
  int64_t needed_bytes = kFileMetadataBytes;
  int64_t reserved_bytes = 0;

  /// The writer whose collective calls are under way, if any.
  static inline thread_local const State* collective = nullptr;

  [[noreturn]] void abort(const std::string& cause) const {
    // Where all ranks have failed, rank 0 ends the job meanwhile, and speaks alone.
    if (!cluster.is_root()) ::sleep(2);
    ::unlink(file->path().c_str());
    cluster.abort(std::format("cannot write {}: {}", printable(file->path()), cause));
  }

  /// After a failed write of metadata, HDF5 may skip a barrier and never return. So MPI-IO reports it here.
  static void on_io_error(MPI_File*, int*, ...) {
    if (collective != nullptr) collective->abort(errno != 0 ? std::strerror(errno) : "MPI-IO failed");
  }

  void watch_io_errors() const {
    void* handle = nullptr;
    together(H5Fget_vfd_handle(id, H5P_DEFAULT, &handle));
    cluster.on_io_error(handle, on_io_error);
  }

  /// Directly precedes collective calls.
  void meet() const {
    cluster.agree();
    collective = this;
    errno = 0;
  }

  /// Checks a collective call.
  hid_t together(hid_t result) const {
    if (result < 0) abort(cause_of_failure());
    return result;
  }

  void set_attribute(const std::string& object, const std::string& name, hid_t type, hid_t space,
                     const void* value) {
    const Handle naming = utf8_names(H5P_ATTRIBUTE_CREATE);
    meet();
    const hid_t owner = together(H5Oopen(id, object.c_str(), H5P_DEFAULT));
    const hid_t attribute = together(H5Acreate2(owner, name.c_str(), type, space, naming, H5P_DEFAULT));
    together(H5Awrite(attribute, type, value));
    together(H5Aclose(attribute));
    together(H5Oclose(owner));
    needed_bytes += 256 + 2 * H5Tget_size(type) * H5Sget_simple_extent_npoints(space);
  }

  void count_space(Open& dataset, int64_t length) {
    if (length <= dataset.allocated_length) return;
    const int64_t unit = dataset.chunk_length > 0 ? dataset.chunk_length : length;
    const int64_t units = (length - dataset.allocated_length + unit - 1) / unit;
    const int64_t unit_bytes = unit * dataset.element_bytes;
    dataset.allocated_length += units * unit;
    needed_bytes += units * (unit_bytes + kChunkMetadataBytes);
    if (unit_bytes >= alignment_bytes) needed_bytes += alignment_bytes;
  }

  void release() {
    collective = this;
    errno = 0;
    for (const Open& dataset : datasets) together(H5Dclose(dataset.id));
    together(H5Fclose(std::exchange(id, H5I_INVALID_HID)));
  }

  /// HDF5 cannot close a file without writing its metadata, so the data makes room for that.
  void discard() {
    if (cluster.is_root()) std::ignore = ::ftruncate(file->descriptor(), 0);
    release();
  }
};

Writer::Writer(Cluster& cluster, const std::string& path) : state_(new State{.cluster = cluster}) {
  State& state = *state_;
  silence_library();
  // A path that cannot be written fails here, where the ranks can still agree on it.
  struct stat status{};
  if (cluster.is_root()) {
    state.file.emplace(path, O_WRONLY | O_CREAT);
    reserve_space(*state.file, 0, kFileMetadataBytes);
    if (::fstat(state.file->descriptor(), &status) != 0) fail_errno("examine", path);
  }
  state.alignment_bytes = cluster.max(status.st_blksize);  // Lustre and GPFS give their stripe size.
  if (!cluster.is_root()) state.file.emplace(path, O_WRONLY);
  const Handle creation = timeless(H5P_FILE_CREATE);
  cluster.agree();
  const Handle access = parallel_access(cluster.communicator(), state.alignment_bytes);
  state.id = state.together(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
  state.watch_io_errors();
}

// NOLINTNEXTLINE(bugprone-exception-escape): a failure to close aborts the job in any case.
Writer::~Writer() {
  if (state_->id < 0) return;
  if (state_->cluster.size() == 1) {
    state_->discard();
  } else {
    // Every rank opens the same files in the same order, so the identifiers rise alike.
    state_->cluster.defer(state_->id, [state = state_] { state->discard(); });
  }
}

void Writer::set_attribute(const std::string& name, int64_t value, const std::string& object) {
  state_->set_attribute(object, name, H5T_STD_I64LE, Handle(must(H5Screate(H5S_SCALAR))), &value);
}

void Writer::set_attribute(const std::string& name, const std::string& value, const std::string& object) {
  state_->set_attribute(object, name, string_type(std::max<size_t>(value.size(), 1)),
                        Handle(must(H5Screate(H5S_SCALAR))), value.c_str());
}

void Writer::set_attribute(const std::string& name, std::span<const std::string> values) {
  size_t width = 1;
  for (const std::string& value : values) width = std::max(width, value.size());
  std::string padded;
  for (const std::string& value : values) padded.append(value).append(width - value.size(), '\0');
  state_->set_attribute("/", name, string_type(width), line_of(values.size(), values.size()), padded.data());
}

int64_t Writer::write_bytes(const std::string& name, std::string_view bytes) {
  const Cluster::Share share = state_->cluster.share(std::ssize(bytes));
  const Dataset dataset = create_dataset(name, Element::uint8, share.total);
  reserve();
  const haddr_t position = H5Dget_offset(state_->datasets[dataset].id);
  ensure(position != HADDR_UNDEF);
  write(dataset, share.before, bytes);
  state_->file->start_writeback();
  return static_cast<int64_t>(position) + share.before;
}

void Writer::create_group(const std::string& path) {
  State& state = *state_;
  const Handle naming = utf8_names(H5P_LINK_CREATE);
  const Handle creation = timeless(H5P_GROUP_CREATE);
  state.meet();
  state.together(H5Gclose(state.together(H5Gcreate2(state.id, path.c_str(), naming, creation, H5P_DEFAULT))));
  state.needed_bytes += kObjectMetadataBytes;
}

Writer::Dataset Writer::create_dataset(const std::string& path, Element element, int64_t length,
                                       int64_t chunk_length) {
  State& state = *state_;
  const Handle naming = utf8_names(H5P_LINK_CREATE);
  const Handle creation = timeless(H5P_DATASET_CREATE);
  must(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  const hsize_t chunk = chunk_length;
  if (chunk > 0) must(H5Pset_chunk(creation, 1, &chunk));
  const Handle space = line_of(length, chunk > 0 ? H5S_UNLIMITED : length);
  Handle type = type_of(element);
  state.meet();
  const hid_t id =
      state.together(H5Dcreate2(state.id, path.c_str(), type, space, naming, creation, H5P_DEFAULT));
  state.datasets.push_back({id, std::move(type), bytes_of(element), chunk_length, 0});
  state.needed_bytes += kObjectMetadataBytes;
  state.count_space(state.datasets.back(), length);
  return state.datasets.size() - 1;
}

void Writer::grow(Dataset dataset, int64_t length) {
  State& state = *state_;
  const hsize_t extent = length;
  state.meet();
  state.together(H5Dset_extent(state.datasets[dataset].id, &extent));
  state.count_space(state.datasets[dataset], length);
}

void Writer::reserve() {
  State& state = *state_;
  if (state.reserved_bytes == state.needed_bytes) return;
  state.cluster.on_root([&] { reserve_space(*state.file, state.reserved_bytes, state.needed_bytes); });
  state.reserved_bytes = state.needed_bytes;
}

void Writer::write(Dataset dataset, int64_t first, std::string_view bytes) {
  const State::Open& open = state_->datasets[dataset];
  State::collective = nullptr;
  while (!bytes.empty()) {
    const int64_t count = std::min(std::ssize(bytes), kLargestWriteBytes) / open.element_bytes;
    const Handle in_memory = line_of(count, count);
    const Handle in_file = range_of(open.id, first, count);
    errno = 0;
    if (H5Dwrite(open.id, open.type, in_memory, in_file, H5P_DEFAULT, bytes.data()) < 0) {
      const std::string cause = cause_of_failure();
      fail(Exit::system, "cannot write {}: {}", printable(state_->file->path()), cause);
    }
    first += count;
    bytes.remove_prefix(count * open.element_bytes);
  }
}

void Writer::stream_out() const { state_->file->stream_out(state_->cluster.is_root()); }

void Writer::close() {
  State& state = *state_;
  reserve();
  state.cluster.agree();
  state.release();
  // H5Fflush would sync inside a collective call, where the ranks could not agree on a failure.
  state.cluster.agree();
  state.file->sync();
  state.file->close();
  state.cluster.agree();
}

}  // namespace zipper::hdf5
