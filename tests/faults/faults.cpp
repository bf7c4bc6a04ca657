// A library for LD_PRELOAD that makes one file operation of one rank go wrong.
//
//   FAULT_DIRECTORY  Only operations on files under it count.
//   FAULT_LOG        Gets a line for each: rank, process id, call, path, and whether the fault struck.
//   FAULT_RANK, FAULT_AT  The rank, and which of its operations, from 1.
//   FAULT_ACTION     kill or stop before it; eio: fail it; lie: do it, and report failure;
//                    enospc: fail it and all later ones that need space.
//   FAULT_CALL       If set, only this call counts.
//   FAULT_READS      If set, opening a file to read counts too.
//   FAULT_NO_LOCKS   If set, the error number with which locking the table fails.

#undef _FORTIFY_SOURCE  // It would define `open` inline.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

enum class Space { needed, none };

std::string_view setting(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

std::string target_of(const std::string& link) {
  std::array<char, PATH_MAX> text;
  const ssize_t bytes = readlink(link.c_str(), text.data(), text.size());
  return {text.data(), bytes > 0 ? static_cast<size_t>(bytes) : 0};
}

std::string path_of(int descriptor) { return target_of("/proc/self/fd/" + std::to_string(descriptor)); }

std::string path_of(const char* path, int directory = AT_FDCWD) {
  if (path[0] == '/') return path;
  return (directory == AT_FDCWD ? target_of("/proc/self/cwd") : path_of(directory)) + "/" + path;
}

void log(const std::string& line) {
  const long file =
      syscall(SYS_openat, AT_FDCWD, std::getenv("FAULT_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);
  syscall(SYS_write, file, line.data(), line.size());
  syscall(SYS_close, file);
}

/// Counts an operation, and returns the action to take on it, if any.
std::string_view action_for(const char* call, const std::string& path, Space space) {
  static std::atomic<int> count = 0;
  const std::string_view directory = setting("FAULT_DIRECTORY");
  if (directory.empty() || !path.starts_with(directory) || setting("FAULT_CALL", call) != call) return {};
  const std::string rank(setting("OMPI_COMM_WORLD_RANK", "0"));
  const std::string_view action = setting("FAULT_ACTION");
  const int number = ++count;
  const int chosen = rank == setting("FAULT_RANK") ? std::stoi(std::string(setting("FAULT_AT"))) : INT_MAX;
  const bool strikes = number == chosen || (number > chosen && action == "enospc" && space == Space::needed);
  log(rank + "\t" + std::to_string(getpid()) + "\t" + call + "\t" + path + (strikes ? "\t1\n" : "\t0\n"));
  return strikes ? action : std::string_view();
}

/// Calls the C library's function named `call`, unless the fault says otherwise.
template <class Result, class... Arguments>
Result intercept(const char* call, const std::string& path, Space space, Arguments... arguments) {
  const int errno_before = errno;
  const std::string_view action = action_for(call, path, space);
  const auto real = reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, call));
  if (action == "kill") raise(SIGKILL);
  if (action == "stop") raise(SIGSTOP);
  errno = errno_before;
  if (action.empty() || action == "stop") return real(arguments...);
  if (action == "lie") real(arguments...);
  errno = action == "enospc" ? ENOSPC : EIO;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {

ssize_t write(int file, const void* data, size_t bytes) {
  return intercept<ssize_t>("write", path_of(file), Space::needed, file, data, bytes);
}

ssize_t pwrite(int file, const void* data, size_t bytes, off_t offset) {
  return intercept<ssize_t>("pwrite", path_of(file), Space::needed, file, data, bytes, offset);
}

ssize_t pwritev(int file, const iovec* pieces, int count, off_t offset) {
  return intercept<ssize_t>("pwritev", path_of(file), Space::needed, file, pieces, count, offset);
}

int fallocate(int file, int mode, off_t offset, off_t bytes) {
  return intercept<int>("fallocate", path_of(file), Space::needed, file, mode, offset, bytes);
}

int ftruncate(int file, off_t bytes) noexcept {
  return intercept<int>("ftruncate", path_of(file), Space::none, file, bytes);
}

int fsync(int file) { return intercept<int>("fsync", path_of(file), Space::none, file); }

int mkdir(const char* path, mode_t mode) noexcept {
  return intercept<int>("mkdir", path_of(path), Space::needed, path, mode);
}

int rename(const char* from, const char* to) noexcept {
  return intercept<int>("rename", path_of(to), Space::none, from, to);
}

int renameat2(int from_directory, const char* from, int to_directory, const char* to,
              unsigned flags) noexcept {
  return intercept<int>("renameat2", path_of(to, to_directory), Space::none, from_directory, from,
                        to_directory, to, flags);
}

int link(const char* from, const char* to) noexcept {
  return intercept<int>("link", path_of(to), Space::needed, from, to);
}

int unlink(const char* path) noexcept { return intercept<int>("unlink", path_of(path), Space::none, path); }

int remove(const char* path) noexcept { return intercept<int>("remove", path_of(path), Space::none, path); }

int unlinkat(int directory, const char* path, int flags) noexcept {
  return intercept<int>("unlinkat", path_of(path, directory), Space::none, directory, path, flags);
}

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const bool counts = creates || !setting("FAULT_READS").empty();
  return intercept<int>("open", counts ? path_of(path) : "", Space::none, path, flags, mode);
}

int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  const bool locks = command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK;
  if (locks && !setting("FAULT_NO_LOCKS").empty() && path_of(file).ends_with("/lock")) {
    errno = std::stoi(std::string(setting("FAULT_NO_LOCKS")));
    return -1;
  }
  return intercept<int>("fcntl", "", Space::none, file, command, argument);
}

// Code compiled for large files calls these names.
[[gnu::alias("open")]] int open64(const char*, int, ...);
[[gnu::alias("fcntl")]] int fcntl64(int, int, ...);
[[gnu::alias("pwrite")]] ssize_t pwrite64(int, const void*, size_t, off_t);
[[gnu::alias("fallocate")]] int fallocate64(int, int, off_t, off_t);
[[gnu::alias("ftruncate")]] int ftruncate64(int, off_t) noexcept;

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
