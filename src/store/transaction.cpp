#include "store/transaction.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "store/directory.hpp"
#include "store/manifest.hpp"
#include "store/sweep.hpp"

namespace zipper {
namespace {

[[noreturn]] void fail_overtaken(const std::string& table) {
  fail(Exit::busy, "another writer committed to {} first, and nothing was changed; run the command again",
       printable(table));
}

/// Expiring reads every kept manifest, so it waits until a fair part of them is due.
int64_t oldest_to_keep_lazily(const Version& base, int64_t retain_seconds, int64_t now) {
  const bool due = oldest_to_keep(base, retain_seconds + retain_seconds / 32, now) > base.ledger.oldest_kept;
  return due ? oldest_to_keep(base, retain_seconds, now) : base.ledger.oldest_kept;
}

}  // namespace

Transaction::Transaction(Cluster& cluster, const std::string& table, bool dry_run)
    : cluster_(cluster), dry_run_(dry_run), base_{.directory = table} {}

void Transaction::run(Cluster& cluster, const std::string& table, Mode mode, bool dry_run,
                      const std::function<void(Transaction&)>& body) {
  if (table.empty()) fail(Exit::usage, "the table's path is empty");
  Transaction transaction(cluster, table, dry_run);
  bool loaded = false;
  const std::optional<Error> error = cluster.attempt([&] {
    cluster.on_root([&] {
      if (newest_version(table) == 0) {
        if (mode == Mode::change) require_table(transaction.base_);
        transaction.prepare_directory();
      }
      if (!dry_run) transaction.lock();
    });
    transaction.base_ = load_newest(cluster, table);
    loaded = true;
    cluster.work_in(dry_run && transaction.base_.number == 0 ? "." : table);
    body(transaction);
    // A command that is already done may be the rerun of one that died before it could tidy up.
    if (!transaction.committed_ && !dry_run)
      transaction.try_to("remove leftovers", [&] { transaction.sweep_all(); });
  });
  if (!error) return;
  cluster.on_root([&] {
    transaction.discard_uncommitted();
    // Without the lock, the winner's sweep takes the loser's files from under it.
    if (loaded && !dry_run && error->code() == Exit::system && !transaction.committed_ &&
        !transaction.may_have_linked_ && newest_version(table) > transaction.base_.number) {
      fail_overtaken(table);
    }
  });
  throw Error(error->code(), error->what());
}

void Transaction::prepare_directory() {
  const std::string& table = base_.directory;
  std::error_code ignored;
  const bool exists = std::filesystem::exists(table, ignored);
  const auto foreign = [](const std::string& name) {
    return name != "versions" && name != "segments" && name != "lock" && name != "lost+found";
  };
  if (exists && (!std::filesystem::is_directory(table, ignored) ||
                 std::ranges::any_of(list_directory(table), foreign))) {
    fail(Exit::refused, "{} exists and is not a table; give a new or empty directory", printable(table));
  }
  if (dry_run_) return;
  made_directory_ = !exists;
  make_directories(versions_path(table));
  make_directories(segments_path(table));
  // A run that died may have made them without syncing.
  sync_directory(table);
  sync_directory(parent_of(table));
}

void Transaction::lock() {
  lock_.emplace(base_.directory + "/lock", O_RDWR | O_CREAT);
  // The commit is safe on a file system without locks.
  const Lock state = lock_->try_lock();
  if (state == Lock::taken) {
    remove_unfinished_segments(base_.directory);
  } else if (state == Lock::busy) {
    made_directory_ = false;
    fail(Exit::busy, "another writer holds {}; run the command again when it has finished",
         printable(base_.directory));
  }
}

std::unique_ptr<SegmentWriter> Transaction::start_segment(StoredLayout layout) {
  ensure(!dry_run_);
  const std::string name = cluster_.from_root([&] { return unique_name(base_.number + 1) + ".h5"; });
  const std::string path = segments_path(base_.directory) + "/" + name;
  uncommitted_.insert(uncommitted_.end(), {path, path + ".tmp"});
  return std::make_unique<SegmentWriter>(cluster_, base_.directory, name, std::move(layout));
}

void Transaction::commit(Version next, std::string action) {
  if (dry_run_) return;
  next.number = base_.number + 1;
  next.action = std::move(action);
  next = unpack(cluster_.from_root([&] {
    Ledger& ledger = next.ledger;
    next.unix_seconds = std::time(nullptr);
    if (ledger.oldest_kept == base_.ledger.oldest_kept) {
      ledger.oldest_kept = oldest_to_keep_lazily(base_, ledger.retain_seconds, next.unix_seconds);
    }
    std::erase_if(ledger.replaced,
                  [&](const auto& entry) { return entry.second.version <= ledger.oldest_kept; });
    publish(next);
    return pack(next);
  }));
  // An erase may have died before it deleted the originals.
  const bool after_erase =
      base_.ledger.erased && version_in_name(base_.ledger.erased->file.name) == base_.number;
  const int64_t since = after_erase || next.ledger.oldest_kept > base_.ledger.oldest_kept ? 0 : base_.number;
  base_ = std::move(next);
  committed_ = committed_.value_or(base_.number);
  try_to("remove unneeded files", [&] { cluster_.on_root([&] { freed_bytes_ += sweep(base_, since); }); });
}

void Transaction::publish(const Version& next) {
  const std::string& table = base_.directory;
  const std::string text = encode_manifest(next);
  const std::string temporary = versions_path(table) + "/" + unique_name(next.number) + ".tmp";
  const std::string target = manifest_path(table, next.number);
  uncommitted_.push_back(temporary);
  File file(temporary, O_WRONLY | O_CREAT | O_EXCL);
  file.write_at(0, text);
  file.sync();
  file.close();
  // Vacuum may have freed the next version's name. It deletes temporary manifests first, so either this check
  // or the link fails.
  if (newest_version(table) != base_.number) fail_overtaken(table);

  std::vector<std::string> files = std::exchange(uncommitted_, {temporary});
  may_have_linked_ = true;
  if (::link(temporary.c_str(), target.c_str()) != 0) {
    // A server may report failure after succeeding: the target says who won.
    const int cause = errno;
    const std::optional<File> winner = File::open_if_present(target, O_RDONLY);
    if (!winner || winner->read_all() != text) {
      const bool overtaken = newest_version(table) != base_.number;
      if (winner || !overtaken) uncommitted_ = std::move(files);
      if (overtaken) fail_overtaken(table);
      errno = cause;
      fail_errno("commit", target);
    }
  }
  made_directory_ = false;
  sync_directory(versions_path(table));
}

void Transaction::discard_uncommitted() {
  for (const std::string& path : std::exchange(uncommitted_, {})) ::unlink(path.c_str());
  const std::string& table = base_.directory;
  if (made_directory_ && ::rmdir(versions_path(table).c_str()) == 0) {
    ::rmdir(segments_path(table).c_str());
    ::unlink((table + "/lock").c_str());
    ::rmdir(table.c_str());
  }
}

void Transaction::discard() {
  cluster_.on_root([&] { discard_uncommitted(); });
}

void Transaction::sweep_all() {
  if (dry_run_ || base_.number == 0) return;
  cluster_.on_root([&] {
    discard_uncommitted();
    // Nothing may go on the word of a version that is not yet durable.
    sync_directory(versions_path(base_.directory));
    freed_bytes_ += sweep(base_, 0);
    sync_directory(segments_path(base_.directory));
  });
}

void Transaction::try_to(std::string_view what, const std::function<void()>& work) {
  const std::optional<Error> error = cluster_.attempt(work);
  if (!error) return;
  discard();
  cluster_.note(std::format("warning: the table is whole, but zipper could not {}: {}", what, error->what()));
}

}  // namespace zipper
