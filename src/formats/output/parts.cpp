#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/output/partitions.hpp"
#include "formats/output/rounds.hpp"
#include "formats/output/writers.hpp"
#include "formats/staging.hpp"

namespace zipper {
namespace {

namespace fs = std::filesystem;

/// An empty file by which zipper knows its own directories. Readers pass over hidden files.
constexpr std::string_view kMarker = ".zipper-parts";

std::string part_name(int64_t generation, int rank, const OutputPlan& plan) {
  return std::format("part-{:05}-{:05}.{}", generation, rank,
                     plan.layout.extension.empty() ? plan.format_name() : plan.layout.extension);
}

bool is_part(const fs::path& path) {
  const std::string stem = path.stem();
  return stem.starts_with("part-") && stem.size() >= 16 &&
         stem.find_first_not_of("0123456789-", 5) == std::string::npos;
}

/// Where CSV is only the default, parts of another format are not replaced by it.
void check_replaceable(const std::string& target, bool is_csv_by_default) {
  if (!fs::exists(target)) return;
  if (!fs::is_directory(target)) {
    fail(Exit::usage, "{} is a file; for part files, name a directory", printable(target));
  }
  const bool is_marked = fs::exists(fs::path(target) / kMarker);
  for (auto entry = fs::recursive_directory_iterator(target); entry != fs::recursive_directory_iterator();
       ++entry) {
    const std::string name = entry->path().filename();
    const bool is_own = entry->is_directory() ? entry.depth() == 0 && name.find('=') != std::string::npos
                                              : name == kMarker || is_part(name);
    if (is_marked && is_csv_by_default && is_part(name) && !name.ends_with(".csv")) {
      fail(Exit::usage, "the directory {} holds {} parts; say with --format what is to replace them",
           printable(target), printable(entry->path().extension().string()));
    }
    if (is_marked && is_own) continue;
    fail(Exit::usage,
         "the directory {} holds {}, which zipper did not write; name a new directory, or empty this one",
         printable(target), quote(name));
  }
}

void make_directory(const std::string& path) {
  if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) fail_errno("create the directory", path);
}

/// Each rank writes its own files, one at a time, as a cluster of one.
class Parts final : public Output {
 public:
  Parts(Cluster& cluster, const OutputOptions& options, const OutputPlan& plan)
      : cluster_(cluster),
        alone_(cluster.alone()),
        plan_(plan),
        partitions_(options.partition_by.empty()
                        ? nullptr
                        : std::make_unique<Partitions>(cluster, options.partition_by, plan)),
        staging_(cluster, options.path) {
    cluster.on_root([&] {
      check_replaceable(staging_.target(), options.format.empty() && plan.format == OutputFormat::csv);
      make_directory(staging_.path());
      unsynced_.emplace_back(fs::path(staging_.path()) / kMarker, O_WRONLY | O_CREAT);
    });
  }

  void append(const Chunk& rows) override {
    has_rows_ |= !rows.empty();
    for_each_slice(rows, cluster_.chunk_bytes(), [&](const Chunk& slice) {
      if (partitions_) return partitions_->add(slice);
      write("", slice);
    });
  }

  /// The names of the parts keep the rows' order, so a rank starts new parts once a higher one has written.
  void end_round() override {
    if (!cluster_.any(has_rows_ && !cluster_.is_root())) return;
    finish_parts();
    ++generation_;
  }

  void commit() override {
    finish_parts();
    // A table with no rows still has columns to tell.
    if (!cluster_.any(has_parts_) && cluster_.is_root()) {
      open_part("", plan_);
      close_part();
    }
    sync_closed();
    cluster_.on_root([&] {
      sync_directory(staging_.path());
      check_replaceable(staging_.target(), false);
      staging_.publish();
    });
  }

 private:
  /// Syncing some files together takes about as long as syncing one.
  static constexpr size_t kMostOpenFiles = 64;

  void write(const std::string& directory, const Chunk& rows) {
    if (!writer_ || directory != directory_)
      open_part(directory, partitions_ ? partitions_->file_plan() : plan_);
    writer_->append(rows);
    constexpr size_t kColumnOverheadBytes = 256;
    round_bytes_ += static_cast<int64_t>(rows.byte_size() + rows.columns.size() * kColumnOverheadBytes);
    if (round_bytes_ < cluster_.chunk_bytes() * 3) return;
    writer_->end_round();
    round_bytes_ = 0;
  }

  void open_part(const std::string& directory, const OutputPlan& plan) {
    close_part();
    directory_ = directory;
    const fs::path parent = fs::path(staging_.path()) / directory;
    make_directory(parent);
    file_.emplace(parent / part_name(generation_, cluster_.rank(), plan), O_WRONLY | O_CREAT | O_EXCL);
    writer_ = write_file(alone_, *file_, plan);
    has_parts_ = true;
  }

  void close_part() {
    if (!writer_) return;
    std::exchange(writer_, nullptr)->commit();
    round_bytes_ = 0;
    unsynced_.emplace_back(parent_of(file_->path()), O_RDONLY | O_DIRECTORY);
    unsynced_.push_back(std::move(*file_));
    if (unsynced_.size() >= kMostOpenFiles) sync_closed();
  }

  void finish_parts() {
    if (partitions_)
      partitions_->drain([&](const std::string& directory, const Chunk& rows) { write(directory, rows); });
    close_part();
    has_rows_ = false;
  }

  void sync_closed() {
    for (File& file : std::exchange(unsynced_, {})) {
      file.sync();
      file.close();
    }
  }

  Cluster& cluster_;
  Cluster alone_;
  OutputPlan plan_;
  std::unique_ptr<Partitions> partitions_;
  Staging staging_;
  std::vector<File> unsynced_;

  std::string directory_;
  std::optional<File> file_;
  OutputPointer writer_;
  int64_t round_bytes_ = 0;

  int64_t generation_ = 0;
  bool has_rows_ = false;  // In this generation.
  bool has_parts_ = false;
};

}  // namespace

OutputPointer write_parts(Cluster& cluster, const OutputOptions& options, const OutputPlan& plan) {
  return std::make_unique<Parts>(cluster, options, plan);
}

}  // namespace zipper
