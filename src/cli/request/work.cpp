#include "cli/request/work.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.hpp"

namespace zipper::cli {
namespace {

namespace fs = std::filesystem;

int64_t text_bytes_of(const fs::path& file) {
  constexpr std::array kCompressed = {".gz", ".zst", ".bz2", ".parquet", ".orc", ".h5"};
  constexpr int kUsualRatio = 4;
  std::error_code error;
  const auto bytes = static_cast<int64_t>(fs::file_size(file, error));
  if (error) return 0;
  const std::string extension = fold_name(file.extension().string());
  return std::ranges::find(kCompressed, extension) != kCompressed.end() ? bytes * kUsualRatio : bytes;
}

}  // namespace

int64_t text_bytes_in(const Names& paths) {
  int64_t bytes = 0;
  for (const std::string& path : paths) {
    bytes += text_bytes_of(path);
    std::error_code error;
    for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      bytes += text_bytes_of(entry->path());
    }
  }
  return bytes;
}

}  // namespace zipper::cli
