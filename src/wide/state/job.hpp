#pragma once

// What a state of `dau` or `orders` remembers beside its records.

#include <map>
#include <string>

#include "store/version.hpp"
#include "zipper/options.hpp"

namespace zipper {

inline constexpr std::string_view kDauKind = "dau";
inline constexpr std::string_view kOrdersKind = "orders";

inline bool is_wide(const Contents& contents) {
  return contents.kind == kDauKind || contents.kind == kOrdersKind;
}

/// The choices of the job file.
struct WideJob {
  std::string kind;
  std::string timezone;
  Schema columns;         ///< Of visits, or of orders.
  Schema detail_columns;  ///< For orders.

  // For visits.
  bool counts_users = false;
  Names paths;  ///< Where a record has each of `columns`.
  std::string page = "page";
  std::string previous_page = "page.last_page_id";
};

/// How far `--watch` has read a file.
struct FileMark {
  int64_t offset = 0;
  uint64_t stamp = 0;  ///< A hash of its size and time of change.
  uint64_t tail = 0;   ///< A hash of the bytes before `offset`.
};

/// By a hash of the side and the file's path.
using FileMarks = std::map<uint64_t, FileMark>;

WideJob job_of(const Contents& contents);
/// The marks that the manifest itself holds.
FileMarks recent_marks_of(const Contents& contents);

/// Makes `contents` a state with this job and these marks. Its segments stay.
void remember_job(const WideJob& job, const FileMarks& recent, Contents& contents);

/// Refuses a job that would give other rows than the one that made `version`, and a table of another kind.
void require_same_job(const WideJob& job, const Version& version);

}  // namespace zipper
