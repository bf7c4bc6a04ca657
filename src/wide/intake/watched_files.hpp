#pragma once

#include <set>

#include "store/transaction.hpp"
#include "wide/intake/records_input.hpp"

namespace zipper {

/// What `--watch` has read of each file. The marks of the few files that changed last are in the manifest,
/// and all others in a segment. Every call is collective.
class WatchedFiles {
 public:
  WatchedFiles(Cluster& cluster, const Version& base);

  /// The complete lines that a side's files have gained; all of a file that was replaced or cut short.
  std::vector<FileRange> news(size_t side, const InputOptions& options);

  /// Notes in `next` that all news was read, and forgets files that are gone. Returns the manifest's marks.
  FileMarks save(Transaction& transaction, Version& next) const;

 private:
  std::optional<FileRange> news_of(uint64_t name, FileRange file, const InputOptions& options,
                                   FileMark& mark) const;

  Cluster& cluster_;
  FileMarks recent_;
  // Rank 0's alone.
  FileMarks older_;
  std::set<uint64_t> present_;
};

}  // namespace zipper
