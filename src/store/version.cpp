#include "store/version.hpp"

#include <algorithm>
#include <tuple>

namespace zipper {

std::optional<size_t> StoredLayout::index_of(ColumnId id) const {
  const auto column = std::ranges::find(columns, id, &StoredColumn::id);
  if (column == columns.end()) return std::nullopt;
  return column - columns.begin() + 1;
}

std::vector<size_t> StoredLayout::key_indexes() const {
  std::vector<size_t> indexes(key.size());
  std::ranges::transform(key, indexes.begin(), [&](ColumnId id) { return index_of(id).value(); });
  return indexes;
}

std::vector<Type> StoredLayout::types() const {
  std::vector<Type> types{Kind::int64};
  for (const StoredColumn& column : columns) types.push_back(column.type);
  return types;
}

std::string_view kind_name(BatchKind kind) {
  return kind == BatchKind::import ? "import" : kind == BatchKind::delta ? "delta" : "snapshot";
}

Schema Contents::schema() const {
  Schema schema;
  for (const TableColumn& column : columns) schema.push_back({column.name, column.type});
  return schema;
}

bool Contents::is_live(int32_t tag) const { return std::ranges::find(dead_tags, tag) == dead_tags.end(); }

std::vector<Batch> Contents::live_batches() const {
  std::vector<Batch> live;
  for (const Segment& segment : segments) {
    for (const Batch& batch : segment.batches) {
      if (is_live(batch.tag)) live.push_back(batch);
    }
  }
  std::ranges::sort(live, [](const Batch& a, const Batch& b) {
    return std::tie(a.date, a.kind, a.id) < std::tie(b.date, b.kind, b.id);
  });
  return live;
}

int64_t Contents::file_bytes() const {
  int64_t bytes = 0;
  for (const Segment& segment : segments) bytes += segment.file.bytes;
  return bytes;
}

int64_t Contents::memory_bytes() const {
  int64_t bytes = 0;
  for (const Segment& segment : segments) bytes += segment.memory_bytes;
  return bytes;
}

}  // namespace zipper
