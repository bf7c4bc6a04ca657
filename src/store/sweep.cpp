#include "store/sweep.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "base/fail.hpp"
#include "store/directory.hpp"

namespace zipper {
namespace {

/// Deletes the files for which `doomed(name, version)` holds, oldest first.
template <class Doomed>
int64_t remove_where(const std::string& directory, Doomed doomed) {
  std::vector<std::string> names = list_directory(directory);
  std::erase_if(names, [&](const std::string& name) {
    const std::optional<int64_t> version = version_in_name(name);
    return !version || !doomed(name, *version);
  });
  std::ranges::sort(names);
  int64_t bytes = 0;
  for (const std::string& name : names) {
    const std::string path = std::format("{}/{}", directory, name);
    if (struct stat status{}; ::lstat(path.c_str(), &status) == 0 && status.st_nlink == 1)
      bytes += status.st_size;
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail_errno("remove", path);
  }
  return bytes;
}

}  // namespace

int64_t oldest_to_keep(const Version& newest, int64_t retain_seconds, int64_t now_unix_seconds) {
  int64_t oldest = newest.ledger.oldest_kept;
  while (oldest < newest.number &&
         read_manifest(newest.directory, oldest + 1).unix_seconds + retain_seconds <= now_unix_seconds) {
    ++oldest;
  }
  return oldest;
}

void remove_unfinished_segments(const std::string& table) {
  remove_where(segments_path(table), [](const std::string& name, int64_t) { return !name.ends_with(".h5"); });
}

int64_t sweep(const Version& committed, int64_t since) {
  const std::string& table = committed.directory;
  const Ledger& ledger = committed.ledger;
  std::set<std::string> needed;
  for (int64_t number = std::max(since, ledger.oldest_kept); number <= committed.number; ++number) {
    for (const Segment& segment : read_kept_manifest(committed, number).contents.segments) {
      needed.insert(segment.file.name);
    }
  }
  for (const auto& [original, replacement] : ledger.replaced) {
    if (since > ledger.oldest_kept) needed.insert(replacement.file.name);  // An unread manifest may need it.
  }
  if (ledger.erased) needed.insert(ledger.erased->file.name);

  int64_t bytes = remove_where(versions_path(table), [&](const std::string& name, int64_t version) {
    return version <= committed.number && name.ends_with(".tmp");
  });
  bytes += remove_where(versions_path(table),
                        [&](const std::string&, int64_t version) { return version < ledger.oldest_kept; });
  bytes += remove_where(segments_path(table), [&](const std::string& name, int64_t version) {
    return version >= since && version <= committed.number && !needed.contains(name);
  });
  return bytes;
}

}  // namespace zipper
