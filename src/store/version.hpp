#pragma once

// What one version of a table directory holds.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "column/calendar.hpp"
#include "column/type.hpp"

namespace zipper {

/// The version of the manifest and segment formats.
inline constexpr int kTableFormat = 1;

/// Names a column for good: it survives a rename, and is never reused. Zipper's own columns have negative
/// ids.
using ColumnId = int32_t;

struct StoredColumn {
  ColumnId id = 0;
  Type type;
  bool operator==(const StoredColumn&) const = default;
};

/// The columns of a chunk after its first, the hashes, which are not stored but made again from `key`.
struct StoredLayout {
  std::vector<StoredColumn> columns;
  std::vector<ColumnId> key;

  /// A column's index in a chunk.
  std::optional<size_t> index_of(ColumnId id) const;
  std::vector<size_t> key_indexes() const;
  /// With the hashes first.
  std::vector<Type> types() const;
  bool operator==(const StoredLayout&) const = default;
};

enum class BatchKind { import, delta, snapshot };

std::string_view kind_name(BatchKind kind);

struct Batch {
  int32_t tag = 0;
  std::string id;
  Day date = 0;
  BatchKind kind = BatchKind::delta;
  int64_t keys = 0;                     ///< That its input named.
  int64_t stored_rows = 0;              ///< For a snapshot, only its difference.
  std::vector<ColumnId> added_columns;  ///< Of the columns added to the table, those that it has.
};

/// Checksummed bytes in a file.
struct Extent {
  int64_t offset = 0;
  int64_t bytes = 0;
  uint64_t checksum = 0;
  bool operator==(const Extent&) const = default;
};

/// What a manifest says of a segment.
struct SegmentFile {
  std::string name;
  int64_t bytes = 0;
  Extent catalogue;
  bool operator==(const SegmentFile&) const = default;
};

/// The least and the greatest of some numbers. It starts empty.
struct Bounds {
  int64_t least = INT64_MAX;
  int64_t most = INT64_MIN;

  void add(Bounds other) { *this = {std::min(least, other.least), std::max(most, other.most)}; }
  bool overlaps(Bounds other) const { return std::max(least, other.least) <= std::min(most, other.most); }
};

/// The blocks of a segment that hold one day. They follow each other in the index, in rising order of hash.
struct Part {
  Day day = 0;
  int32_t blocks = 0;
  int64_t memory_bytes = 0;
  Bounds ids;    ///< Of the rows' own ids.
  Bounds links;  ///< Of the ids that they refer to.
};

/// A segment's file, and what the catalogue inside it says. Batches are listed here and not in the manifest,
/// so that the manifest does not grow with them.
struct Segment {
  SegmentFile file;
  StoredLayout layout;
  std::vector<Batch> batches;
  int64_t rows = 0;
  int64_t memory_bytes = 0;
  Extent index;
  std::vector<Part> parts;  ///< By rising day. None where all blocks are in one order of hash.
};

struct TableColumn {
  ColumnId id = 0;
  std::string name;
  Type type;
  bool added = false;  ///< Came after the first batch, and goes with the last batch that has it.
  bool operator==(const TableColumn&) const = default;
};

/// The remembered options.
struct Settings {
  std::vector<std::string> effective;
  std::string sequence;
  std::vector<std::string> ignore;
  std::vector<std::string> skip;
  std::string delete_when;
  std::string timezone;
  std::string open_end = "9999-12-31";
  bool operator==(const Settings&) const = default;
};

/// The part of a version that `restore` brings back.
struct Contents {
  std::string kind = "history";
  std::vector<TableColumn> columns;
  std::vector<ColumnId> key;
  Settings settings;
  std::string state;  ///< Whatever else a kind of table commits with its rows.
  std::vector<Segment> segments;
  std::vector<int32_t> dead_tags;  ///< Batches that the segments still hold but the table does not.

  Schema schema() const;
  std::vector<Batch> live_batches() const;
  bool is_key(const TableColumn& column) const { return std::ranges::count(key, column.id) > 0; }
  bool is_live(int32_t tag) const;
  int64_t file_bytes() const;
  int64_t memory_bytes() const;
};

/// The part of a version that only moves forward. The newest version's applies to the older ones too.
struct Ledger {
  struct Replacement {
    SegmentFile file;
    int64_t version = 0;  ///< That made it. No version from then on names the original.
  };

  int32_t next_tag = 0;
  ColumnId next_column = 0;
  int64_t oldest_kept = 1;
  int64_t retain_seconds = 14 * 86'400;
  std::optional<Segment> erased;                ///< The digests of the erased keys.
  uint64_t salt = 0;                            ///< Of those digests.
  std::map<std::string, Replacement> replaced;  ///< For each segment that `erase` rewrote.
};

struct Version {
  std::string directory;
  int64_t number = 0;  ///< Zero before the first commit.
  int64_t unix_seconds = 0;
  std::string action;  ///< What made it, for `log`.
  Contents contents;
  Ledger ledger;
};

}  // namespace zipper
