#include "table/shape.hpp"

#include <format>
#include <set>

#include "base/text.hpp"
#include "column/format.hpp"

namespace zipper {

Shape::Shape(const Contents& contents, bool with_position)
    : stored{{{kInstantId, Kind::int64}, {kMarkId, Kind::int32}}, contents.key} {
  const Settings& settings = contents.settings;
  for (const TableColumn& column : contents.columns) {
    const size_t index = columns();
    stored.columns.push_back({column.id, column.type});
    if (!settings.sequence.empty() && same_name(column.name, settings.sequence))
      roles.tiebreak.push_back(index);
    if (contents.is_key(column)) continue;
    (has_name(settings.ignore, column.name) ? roles.ignored : roles.tracked).push_back(index);
  }
  const auto has_position = [](const Segment& segment) {
    return segment.layout.index_of(kPositionId).has_value();
  };
  if (with_position || std::ranges::any_of(contents.segments, has_position)) {
    roles.tiebreak.push_back(columns());
    stored.columns.push_back({kPositionId, Kind::int64});
  }
  roles.key = stored.key_indexes();
  for (const size_t index : roles.key) key_names.push_back(contents.columns[index - kFirstValueColumn].name);
}

std::string Shape::key_text(const Chunk& observations, Row row) const {
  std::vector<std::string> parts(key_names.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = std::format("{} {}", printable(key_names[i]), quote(to_text(observations[roles.key[i]], row)));
  }
  return join(parts);
}

std::vector<size_t> key_columns(const Contents& contents) {
  std::vector<size_t> indexes(contents.key.size());
  for (size_t i = 0; i < indexes.size(); ++i) {
    indexes[i] =
        std::ranges::find(contents.columns, contents.key[i], &TableColumn::id) - contents.columns.begin();
  }
  return indexes;
}

BatchOrder order_of(std::span<const Batch> batches) {
  std::vector<BatchOrder::Entry> entries;
  for (const Batch& batch : batches) {
    entries.push_back({batch.kind == BatchKind::snapshot, batch.date, batch.id, batch.tag});
  }
  return BatchOrder(std::move(entries));
}

Chunk adapt(const Chunk& chunk, const StoredLayout& from, const StoredLayout& to) {
  Chunk adapted{{chunk[kHashColumn]}};
  for (const StoredColumn& column : to.columns) {
    const std::optional<size_t> index = from.index_of(column.id);
    adapted.columns.push_back(index ? chunk[*index] : Column::nulls(column.type, chunk.size()));
  }
  adapted.columns.insert(adapted.columns.end(), chunk.columns.begin() + std::ssize(from.columns) + 1,
                         chunk.columns.end());
  return adapted;
}

void retire(Contents& contents, std::span<const Tag> tags) {
  contents.dead_tags.insert(contents.dead_tags.end(), tags.begin(), tags.end());
  std::erase_if(contents.segments, [&](const Segment& segment) {
    return std::ranges::none_of(segment.batches,
                                [&](const Batch& batch) { return contents.is_live(batch.tag); });
  });
  std::set<Tag> held;
  std::set<ColumnId> in_use;
  for (const Segment& segment : contents.segments) {
    for (const Batch& batch : segment.batches) {
      held.insert(batch.tag);
      if (contents.is_live(batch.tag)) in_use.insert(batch.added_columns.begin(), batch.added_columns.end());
    }
  }
  std::erase_if(contents.dead_tags, [&](Tag tag) { return !held.contains(tag); });
  std::erase_if(contents.columns,
                [&](const TableColumn& column) { return column.added && !in_use.contains(column.id); });
}

}  // namespace zipper
