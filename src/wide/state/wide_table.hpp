#pragma once

// How a job's records are stored, and which columns its wide rows have.

#include <optional>
#include <vector>

#include "column/column.hpp"
#include "wide/state/job.hpp"

namespace zipper {

// A chunk of records: the hashes, these, and the listed columns. Visits have the hour in place of the
// position, and no operation.
inline constexpr size_t kRecordDay = 1;
inline constexpr size_t kRecordInstant = 2;
inline constexpr size_t kRecordHour = 3;
inline constexpr size_t kRecordOperation = 4;

/// One kind of record: visits, orders or details.
///
/// Of the records of a key, one stands for it. The store keeps one for each value of the link too, so that
/// what `erase` finds and what it leaves do not depend on when segments were folded.
struct Side {
  /// A column by which records can be erased, under its name in the wide rows.
  struct Erasable {
    std::string name;
    size_t column;
  };

  std::string noun;
  Schema fields;  ///< The listed columns.
  size_t first_field = 0;
  StoredLayout layout;
  std::vector<size_t> key;
  size_t id = 0;    ///< The last part of the key.
  size_t link = 0;  ///< The user of a visit or an order, and the order of a detail.
  /// The latest record stands for its key, and may delete it or move it to another day. Else the earliest
  /// does.
  bool latest_wins = false;
  std::vector<Erasable> erasable;

  /// A listed column's index in a chunk.
  std::optional<size_t> column(std::string_view name) const;
  bool is_detail() const { return noun == "detail"; }
  bool is_in(const Segment& segment) const { return segment.layout.key == layout.key; }
};

struct WideTable {
  /// Throws `Exit::usage` for a job that lacks a column that zipper needs.
  explicit WideTable(WideJob of);

  bool has_details() const { return sides.size() > 1; }

  WideJob job;
  std::vector<Side> sides;  ///< Visits; or orders, then details.

  Schema schema;  ///< Of the wide rows.
  std::vector<size_t> key;
  size_t day_column = 0;
  /// For each side, the columns of its records that the wide rows show after their first few.
  std::vector<std::vector<size_t>> shown;
};

/// The record that stands for each key or, with `for_each_link`, for each key and link. They are in rising
/// order of hash, and of equal records the first is chosen.
Rows standing_records(const Chunk& records, const Side& side, bool for_each_link);

}  // namespace zipper
