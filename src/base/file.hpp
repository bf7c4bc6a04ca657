#pragma once

// Checked POSIX files. Every failure throws an `Error` that names the path.

#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <string_view>

namespace zipper {

enum class Lock : uint8_t { taken, busy, unsupported };

/// An open file descriptor.
class File {
 public:
  /// Takes the flags of open(2). A new file gets the mode 0666 less the umask.
  File(std::string path, int flags);
  /// Nothing where the file does not exist.
  static std::optional<File> open_if_present(std::string path, int flags);
  /// A private file in `directory` that has no name, and so cannot outlive the process.
  static File anonymous(const std::string& directory);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  int64_t size() const;

  /// Returns the count of bytes read, which is short only at the end of the file.
  size_t read_at(int64_t offset, void* out, size_t bytes) const;
  std::string read_all() const;
  void write_at(int64_t offset, std::string_view bytes);
  /// Asks the kernel to start writing dirty pages now, so that the final sync overlaps with computing.
  void start_writeback() const;
  /// The same for an output that zipper will not read. Once it is large, the pages that are on disk leave the
  /// cache, so that it reuses a few and does not push out everything else. A disk with a cache of its own
  /// empties that only at a sync, so the one writer that `leads` also syncs now and then, on a thread. A
  /// failure there is thrown by a later call, or by `sync`.
  void stream_out(bool leads);
  /// The lock belongs to the descriptor, so that it also keeps out other sessions of this process.
  Lock try_lock();
  void sync();
  /// Closes and reports the errors that the destructor would lose.
  void close();

 private:
  File(int descriptor, std::string path) : path_(std::move(path)), descriptor_(descriptor) {}

  std::string path_;
  int descriptor_ = -1;
  std::future<void> early_sync_;
  int64_t early_sync_bytes_ = 0;  // The size when it started.
};

void sync_directory(const std::string& path);

/// Creates the directory and its missing parents, and syncs the parent of each new one.
void make_directories(const std::string& path);

/// The directory that holds `path`; "." for a bare name.
std::string parent_of(const std::string& path);

/// Renames, replacing `to`, and syncs the directory of `to`. Survives a server that reports failure after
/// succeeding.
void rename_durably(const std::string& from, const std::string& to);

}  // namespace zipper
