#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/input/limits.hpp"
#include "formats/input/settings.hpp"

namespace zipper {

constexpr Origin make_origin(size_t file, int64_t place) {
  return static_cast<Origin>(file) << kPlaceBits | place;
}
constexpr size_t file_of(Origin origin) { return origin >> kPlaceBits; }
constexpr int64_t place_of(Origin origin) { return origin & ((Origin{1} << kPlaceBits) - 1); }

struct InputFile : FileRange {
  std::shared_ptr<const Layout> layout;  ///< Shared by neighbours that are alike.
};

/// What one rank reads of one file: the records that start in these bytes.
struct FileShare {
  size_t file;
  int64_t begin;
  int64_t end;
};

/// Where a file has a column's values. With neither, they are NULL.
struct ColumnPlace {
  std::optional<size_t> position;  ///< Among its layout's columns.
  std::optional<std::string> path_value;
};

/// The files of an input and all their columns, the same on every rank.
class Catalog {
 public:
  /// Collective. The ranks share the work of looking into the files. `settings` must outlive it.
  Catalog(Cluster& cluster, const InputSettings& settings);

  const std::vector<InputFile>& files() const { return files_; }
  const std::vector<InputColumn>& columns() const { return columns_; }
  bool has_column(std::string_view name) const;
  bool has_json() const { return has_json_; }
  bool is_change_log() const { return is_change_log_; }

  /// Collective. Appends the columns that any rank has met in JSON.
  void add_columns(Cluster& cluster, const std::vector<InputColumn>& met);
  /// Where a file has each of `columns`. Throws `Exit::refused` for one that it must have but lacks, or
  /// cannot give.
  std::vector<ColumnPlace> place_columns(size_t file, const std::vector<size_t>& columns) const;
  /// This rank's part of the files laid end to end.
  std::vector<FileShare> shares(const Cluster& cluster) const;

 private:
  void list(Cluster& cluster);
  void probe_files(Cluster& cluster);
  void collect_columns(const Cluster& cluster);
  void add_column(const InputColumn& column);

  const InputSettings& settings_;
  std::vector<InputFile> files_;
  std::vector<InputColumn> columns_;
  std::unordered_map<std::string, size_t> by_name_;  // Folded.
  bool has_json_ = false;
  bool is_change_log_ = false;
  // Where the layout last asked about has each column.
  mutable const Layout* placed_layout_ = nullptr;
  mutable std::unordered_map<size_t, size_t> positions_;
};

}  // namespace zipper
