#include "formats/input/listing.hpp"

#include <arrow/util/uri.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/hive.hpp"
#include "formats/input.hpp"
#include "formats/input/limits.hpp"

namespace zipper {
namespace {

class Lister {
 public:
  void add(const std::string& path) {
    struct stat status{};
    if (::stat(path == "-" ? "/dev/stdin" : path.c_str(), &status) != 0)
      fail_errno("read", path, Exit::refused);
    if (S_ISREG(status.st_mode) && path != "-") {
      if (files.size() == kMaxFiles)
        fail(Exit::refused, "an input may have at most {}", count_of(kMaxFiles, "file"));
      files.push_back({path, 0, status.st_size});
    } else if (!S_ISDIR(status.st_mode)) {
      fail(Exit::refused, "{} is a pipe or device, which ranks cannot share; save it to a file first",
           printable(path));
    } else if (directories_.emplace(status.st_dev, status.st_ino).second) {
      for (const std::string& entry : entries_of(path)) add(entry);
    }
  }

  std::vector<FileRange> files;

 private:
  static Names entries_of(const std::string& directory) {
    Names entries;
    std::error_code error;
    for (std::filesystem::directory_iterator at(directory, error); !error && at != end(at);
         at.increment(error)) {
      const std::string name = at->path().filename();
      if (!name.starts_with('_') && !name.starts_with('.') && !name.ends_with(".tmp"))
        entries.push_back(at->path());
    }
    if (error) fail(Exit::refused, "cannot list {}: {}", printable(directory), error.message());
    std::ranges::sort(entries);
    return entries;
  }

  std::set<std::pair<dev_t, ino_t>> directories_;  // Links can lead back to one.
};

}  // namespace

std::vector<FileRange> list_files(const Names& paths) {
  Lister lister;
  for (const std::string& path : paths) lister.add(path);
  return std::move(lister.files);
}

std::vector<PathValue> path_values(std::string_view path) {
  std::vector<PathValue> values;
  for (size_t slash = 0; (slash = path.find('/')) != std::string_view::npos; path.remove_prefix(slash + 1)) {
    const size_t equals = path.substr(0, slash).find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    const std::string_view value = path.substr(equals + 1, slash - equals - 1);
    values.push_back({arrow::util::UriUnescape(path.substr(0, equals))});
    if (value != kNullPartition) values.back().value = arrow::util::UriUnescape(value);
  }
  return values;
}

}  // namespace zipper
