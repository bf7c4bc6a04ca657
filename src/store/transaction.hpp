#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/segment_writer.hpp"
#include "store/version.hpp"

namespace zipper {

/// A writer's hold on a table directory. Every call is collective.
class Transaction {
 public:
  enum class Mode { change, create };

  /// Locks the table and runs `body`, which may commit any number of versions. If it fails, the files that no
  /// version names are removed. A dry run takes no lock, and must write nothing. `Mode::change` refuses a
  /// missing table; `Mode::create` gives `body` a base numbered zero for one.
  static void run(Cluster& cluster, const std::string& table, Mode mode, bool dry_run,
                  const std::function<void(Transaction&)>& body);

  Cluster& cluster() const { return cluster_; }
  bool dry_run() const { return dry_run_; }
  /// The newest version, which `commit` moves on.
  const Version& base() const { return base_; }
  /// The first version that this transaction committed.
  std::optional<int64_t> committed() const { return committed_; }
  int64_t freed_bytes() const { return freed_bytes_; }

  /// Starts a segment for the next version.
  std::unique_ptr<SegmentWriter> start_segment(StoredLayout layout);

  /// Makes `next`, an edited copy of `base`, the newest version, and expires the versions that are due.
  /// Throws `Exit::busy` if another writer came first. In a dry run it does nothing.
  void commit(Version next, std::string action);

  /// Removes the segments that were finished since the last commit.
  void discard();
  /// Removes all leftovers and unneeded files now, and throws if it cannot.
  void sweep_all();
  /// Runs work whose failure is only a warning.
  void try_to(std::string_view what, const std::function<void()>& work);

 private:
  Transaction(Cluster& cluster, const std::string& table, bool dry_run);
  void prepare_directory();
  void lock();
  void publish(const Version& next);
  void discard_uncommitted();

  Cluster& cluster_;
  bool dry_run_;
  Version base_;
  std::optional<int64_t> committed_;
  int64_t freed_bytes_ = 0;
  // Rank 0's alone.
  std::optional<File> lock_;
  std::vector<std::string> uncommitted_;
  bool made_directory_ = false;
  bool may_have_linked_ = false;
};

}  // namespace zipper
