#include "table/erasure.hpp"

#include "cluster/slices.hpp"
#include "column/builder.hpp"
#include "column/compare.hpp"
#include "column/convert.hpp"
#include "store/runs.hpp"
#include "table/observation_writer.hpp"

namespace zipper {
namespace {

/// The segment's key, then `more`.
StoredLayout key_layout(const Segment& segment, std::optional<ColumnId> more = {}) {
  std::vector<ColumnId> ids = segment.layout.key;
  if (more) ids.push_back(*more);
  StoredLayout layout{{}, segment.layout.key};
  for (const ColumnId id : ids)
    layout.columns.push_back(segment.layout.columns[*segment.layout.index_of(id) - 1]);
  return layout;
}

void scan(Cluster& cluster, const Version& all, const Segment& segment, const StoredLayout& layout,
          const std::function<void(const Chunk& slice, const Chunk& keys)>& visit) {
  std::vector<SortedRun> runs = open_segments(cluster, all, {&segment, 1}, layout);
  const std::vector<size_t> key = layout.key_indexes();
  for_each_slice(cluster, Stripes::for_few(cluster, segment.memory_bytes), std::move(runs),
                 [&](const Chunk& slice) { visit(slice, slice.select(key)); });
}

}  // namespace

void replace_segment(Version& next, const Segment& original, const Segment& rewritten) {
  std::map<std::string, Ledger::Replacement>& replaced = next.ledger.replaced;
  for (auto& [name, replacement] : replaced) {
    if (replacement.file == original.file) replacement.file = rewritten.file;
  }
  replaced[original.file.name] = {rewritten.file, next.number + 1};
  for (Segment& segment : next.contents.segments) {
    if (segment.file == original.file) segment = rewritten;
  }
}

void propose_where(Cluster& cluster, const Version& all, ColumnId column, const std::string& value,
                   ErasedKeys& erased) {
  ColumnBuilder text(Kind::string);
  text.append_text(value);
  const Column spelled = text.finish();
  for (const Segment& segment : all.contents.segments) {
    if (!segment.layout.index_of(column)) continue;
    const StoredLayout layout = key_layout(segment, column);
    // An older segment may hold the column as another type, which may not be able to hold the value.
    const Column wanted = convert(spelled, layout.columns.back().type, {}, [](Row, const std::string&) {});
    if (wanted.is_null(0)) continue;
    scan(cluster, all, segment, layout, [&](const Chunk& slice, const Chunk& keys) {
      const Column& values = slice.columns.back();
      erased.propose(take(
          keys, rows_where(slice.size(), [&](Row row) { return compare(values, row, wanted, 0) == 0; })));
    });
  }
}

int64_t remove_erased(Transaction& transaction, const Version& all, const ErasedKeys& erased, Version& next) {
  Cluster& cluster = transaction.cluster();
  int64_t removed = 0;
  for (const Segment& segment : all.contents.segments) {
    int64_t found = 0;
    scan(cluster, all, segment, key_layout(segment), [&](const Chunk&, const Chunk& keys) {
      found += static_cast<int64_t>(keys.size() - erased.surviving(keys).size());
    });
    found = cluster.sum(found);
    removed += found;
    if (found == 0 || transaction.dry_run()) continue;

    ObservationWriter writer(transaction, segment.layout, next.ledger.next_tag);
    scan(cluster, all, segment, segment.layout,
         [&](const Chunk& slice, const Chunk& keys) { writer.append(take(slice, erased.surviving(keys))); });
    writer.end_rows();
    replace_segment(next, segment, writer.finish(segment.batches));
  }
  return removed;
}

}  // namespace zipper
