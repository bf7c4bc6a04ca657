#include "base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/fail.hpp"

namespace zipper {
namespace {

void sync_descriptor(int descriptor, const std::string& path) {
  if (::fsync(descriptor) != 0) fail_errno("sync", path);
}

}  // namespace

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_errno("open", path_);
}

std::optional<File> File::open_if_present(std::string path, int flags) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor >= 0) return File(descriptor, std::move(path));
  if (errno != ENOENT) fail_errno("open", path);
  return std::nullopt;
}

File File::anonymous(const std::string& directory) {
  int descriptor = ::open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno == EOPNOTSUPP) {  // NFS and Lustre have no O_TMPFILE.
    std::string name = directory + "/.zipper-spill-XXXXXX";
    descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor >= 0) ::unlink(name.c_str());
  }
  if (descriptor < 0) fail_errno("create a scratch file (see --scratch) in", directory);
  return {descriptor, "a scratch file (see --scratch) in " + directory};
}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  path_.swap(other.path_);
  std::swap(descriptor_, other.descriptor_);
  std::swap(early_sync_, other.early_sync_);
  std::swap(early_sync_bytes_, other.early_sync_bytes_);
  return *this;
}

File::~File() {
  if (early_sync_.valid()) early_sync_.wait();
  if (descriptor_ >= 0) ::close(descriptor_);
}

int64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail_errno("examine", path_);
  return status.st_size;
}

size_t File::read_at(int64_t offset, void* out, size_t bytes) const {
  size_t done = 0;
  while (done < bytes) {
    const ssize_t got = ::pread(descriptor_, static_cast<char*>(out) + done, bytes - done, offset + done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail_errno("read", path_);
    if (got > 0) done += got;
  }
  return done;
}

std::string File::read_all() const {
  std::string content(size(), '\0');
  content.resize(read_at(0, content.data(), content.size()));
  return content;
}

void File::write_at(int64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (put < 0 && errno == EINTR) continue;
    if (put <= 0) fail_errno("write", path_);
    bytes.remove_prefix(put);
    offset += put;
  }
}

// A failure here shows again at the sync, which is where it counts.
void File::start_writeback() const { ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::stream_out(bool leads) {
  constexpr int64_t kLargeBytes = 128 << 20;
  start_writeback();
  const int64_t bytes = size();
  // The end stays, as a write that continues a page would have to read it back, behind all that is queued.
  if (bytes > kLargeBytes) ::posix_fadvise(descriptor_, 0, bytes - kLargeBytes, POSIX_FADV_DONTNEED);
  if (!leads || bytes <= early_sync_bytes_ + kLargeBytes) return;
  if (early_sync_.valid()) {
    if (early_sync_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    early_sync_.get();
  }
  early_sync_bytes_ = bytes;
  early_sync_ = std::async(std::launch::async, sync_descriptor, descriptor_, path_);
}

Lock File::try_lock() {
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(descriptor_, F_OFD_SETLK, &whole) == 0) return Lock::taken;
  return errno == EAGAIN || errno == EACCES ? Lock::busy : Lock::unsupported;
}

void File::sync() {
  if (early_sync_.valid()) early_sync_.get();
  sync_descriptor(descriptor_, path_);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_errno("close", path_);
}

void sync_directory(const std::string& path) { File(path, O_RDONLY | O_DIRECTORY).sync(); }

void make_directories(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return;
  make_directories(parent_of(path));
  if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) fail_errno("create the directory", path);
  sync_directory(parent_of(path));
}

std::string parent_of(const std::string& path) {
  std::filesystem::path whole(path);
  if (!whole.has_filename()) whole = whole.parent_path();
  return whole.has_parent_path() ? whole.parent_path().string() : ".";
}

void rename_durably(const std::string& from, const std::string& to) {
  struct stat before{};
  if (::lstat(from.c_str(), &before) != 0) fail_errno("rename", from);
  if (::rename(from.c_str(), to.c_str()) != 0) {
    const int cause = errno;
    struct stat after{};
    if (::lstat(to.c_str(), &after) != 0 || after.st_ino != before.st_ino) {
      errno = cause;
      fail_errno("rename a finished file to", to);
    }
  }
  sync_directory(parent_of(to));
}

}  // namespace zipper
