#pragma once

#include <optional>
#include <string>

#include "base/file.hpp"
#include "cluster/cluster.hpp"

namespace zipper {

/// A private directory beside `target`, in which a file or directory is made that then takes the target's
/// place. It goes when this object goes, with whatever MPI-IO left in it. Rank 0 holds a lock inside it, by
/// which the next run tells what a killed run left from what a live one is writing.
class Staging {
 public:
  /// Collective. Follows symbolic links, creates missing parents, and removes what killed runs left.
  Staging(Cluster& cluster, const std::string& target);
  Staging(const Staging&) = delete;
  ~Staging();

  /// Where to make the output. Its base name is unique.
  const std::string& path() const { return path_; }
  /// The target, with symbolic links resolved. On rank 0 alone.
  const std::string& target() const { return target_; }

  /// On rank 0 alone, once the output is synced. Gives it the permissions of what it replaces, renames it and
  /// syncs the directory.
  void publish();

 private:
  std::string create(const std::string& target);

  Cluster& cluster_;
  std::string target_;
  std::string directory_;
  std::optional<File> lock_;
  std::string path_;
};

}  // namespace zipper
