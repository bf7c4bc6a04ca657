#include "formats/staging.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/hash.hpp"

namespace zipper {
namespace {

namespace fs = std::filesystem;

/// Where there are no locks, a staging directory counts as abandoned after this long.
constexpr auto kAbandonedAfter = std::chrono::hours(24);

std::string lock_in(const std::string& directory) { return directory + "/lock"; }
std::string replaced_in(const std::string& directory) { return directory + "/replaced"; }

/// What the names of the target's staging directories start with.
std::string prefix_for(const std::string& target) {
  return std::format(".zipper-{:016x}-", hash_bytes(fs::path(target).filename().string()));
}

std::string resolve(const std::string& target) {
  constexpr int kMostLinks = 40;
  fs::path path = target.substr(0, std::max<size_t>(target.find_last_not_of('/') + 1, 1));
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  path = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail(Exit::system, "cannot write {}: {}", printable(target), error.message());
  return path.has_filename() ? path : path.parent_path();
}

/// Removes a staging directory, after putting back an old target that it holds in the middle of a swap.
void remove_staging(const std::string& directory, const std::string& target) {
  std::error_code error;
  if (fs::exists(replaced_in(directory), error) && !fs::exists(target, error)) {
    fs::rename(replaced_in(directory), target, error);
    if (error) return;
  }
  fs::remove_all(directory, error);
}

void remove_if_abandoned(const fs::directory_entry& entry, const std::string& target) {
  std::error_code error;
  // Another user's directory is not ours to judge.
  struct stat status{};
  if (::lstat(entry.path().c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != ::geteuid())
    return;
  const auto age = fs::file_time_type::clock::now() - entry.last_write_time(error);
  auto lock = File::open_if_present(lock_in(entry.path()), O_RDWR | O_CREAT);
  if (!lock) return;
  const Lock state = lock->try_lock();
  if (state == Lock::busy || (state == Lock::unsupported && age < kAbandonedAfter)) return;
  // Where locks are local to a host, its owner may yet be alive. After this rename it fails, and so cannot
  // publish a directory that is half removed.
  const std::string doomed = parent_of(target) + "/" + prefix_for(target) + random_token();
  fs::rename(entry.path(), doomed, error);
  if (!error) remove_staging(doomed, target);
}

void remove_abandoned(const std::string& target) {
  const std::string prefix = prefix_for(target);
  std::vector<fs::directory_entry> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent_of(target), ignored)) {
    if (entry.path().filename().string().starts_with(prefix)) found.push_back(entry);
  }
  for (const fs::directory_entry& entry : found) remove_if_abandoned(entry, target);
}

void copy_permissions(const std::string& from, const struct stat& old, const std::string& to) {
  File file(to, O_RDONLY);
  const int descriptor = file.descriptor();
  const bool same_group =
      ::fchown(descriptor, old.st_uid, old.st_gid) == 0 || ::fchown(descriptor, -1, old.st_gid) == 0;
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::string list(64 << 10, '\0');
  const ssize_t list_bytes = ::getxattr(from.c_str(), kAccessList, list.data(), list.size());
  if (list_bytes <= 0) {
    ::fremovexattr(descriptor, kAccessList);
  } else if (::fsetxattr(descriptor, kAccessList, list.data(), list_bytes, 0) != 0) {
    fail_errno("keep the permissions of", from);
  }
  // Another group must not gain what the old one had.
  const mode_t mode = old.st_mode & (same_group ? 07777 : 07707);
  if (::fchmod(descriptor, mode) != 0 && errno != EPERM && errno != EOPNOTSUPP) {  // FAT has no modes.
    fail_errno("keep the permissions of", from);
  }
  file.sync();
}

}  // namespace

Staging::Staging(Cluster& cluster, const std::string& target) : cluster_(cluster) {
  try {
    path_ = cluster.from_root([&] { return create(target); });
  } catch (...) {
    if (!directory_.empty()) remove_staging(directory_, target_);
    throw;
  }
}

std::string Staging::create(const std::string& target) {
  target_ = resolve(target);
  make_directories(parent_of(target_));
  remove_abandoned(target_);
  while (true) {
    const std::string token = random_token();
    directory_ = parent_of(target_) + "/" + prefix_for(target_) + token;
    if (::mkdir(directory_.c_str(), 0700) != 0) fail_errno("write", target);
    // Until it is locked, another run may take the directory for an abandoned one.
    lock_ = File::open_if_present(lock_in(directory_), O_RDWR | O_CREAT);
    if (lock_ && lock_->try_lock() != Lock::busy && fs::exists(directory_)) {
      return std::format("{}/{}-{}", directory_, token, fs::path(target_).filename().string().substr(0, 64));
    }
  }
}

Staging::~Staging() {
  if (directory_.empty()) return;
  lock_.reset();  // NFS keeps an open file under another name, and with it the directory.
  const auto remove = [directory = directory_, target = target_] { remove_staging(directory, target); };
  if (std::uncaught_exceptions() > 0 && cluster_.size() > 1) {
    cluster_.defer(INT64_MAX, remove);  // Until then, other ranks may be writing there.
  } else {
    remove();
  }
}

void Staging::publish() {
  struct stat old{};
  const bool exists = ::stat(target_.c_str(), &old) == 0;
  if (exists) copy_permissions(target_, old, path_);
  if (exists && S_ISDIR(old.st_mode) && fs::is_directory(path_)) {
    if (::renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0) {
      return sync_directory(parent_of(target_));
    }
    if (errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP) fail_errno("replace", target_);
    rename_durably(target_, replaced_in(directory_));  // NFS and Lustre cannot exchange two names.
  }
  rename_durably(path_, target_);
}

}  // namespace zipper
