#pragma once

// How a table's schema, settings and batches appear to the store and to the history rules.

#include <span>
#include <string>

#include "history/batch_order.hpp"
#include "history/observation.hpp"
#include "store/version.hpp"

namespace zipper {

inline constexpr ColumnId kInstantId = -1;
inline constexpr ColumnId kMarkId = -2;
/// A change log's position, stored after the table's columns by the segments that have one.
inline constexpr ColumnId kPositionId = -3;

inline constexpr std::string_view kStartName = "start_date";
inline constexpr std::string_view kEndName = "end_date";

/// A table's chunks of observations. The table's column i is the chunk's `kFirstValueColumn + i`.
struct Shape {
  explicit Shape(const Contents& contents, bool with_position = false);

  size_t columns() const { return stored.columns.size() + 1; }
  /// A row's key for a message, such as "id '77'".
  std::string key_text(const Chunk& observations, Row row) const;

  StoredLayout stored;
  Roles roles;
  std::vector<std::string> key_names;
};

/// The indexes of the key's columns among the table's.
std::vector<size_t> key_columns(const Contents& contents);

BatchOrder order_of(std::span<const Batch> batches);

/// Rearranges a chunk from one layout to another, with NULLs for what it lacks. Columns past the layout's
/// end, such as origins, stay last.
Chunk adapt(const Chunk& chunk, const StoredLayout& from, const StoredLayout& to);

/// Takes batches out of the table, and with them the segments and added columns that no live batch has.
void retire(Contents& contents, std::span<const Tag> tags);

}  // namespace zipper
