#include "table/scan.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper {

std::vector<SortedRun> open_live(Cluster& cluster, const Version& version, std::span<const Segment> segments,
                                 const StoredLayout& layout, const BlockFilter& needed) {
  std::vector<SortedRun> runs = open_segments(cluster, version, segments, layout, needed);
  for (size_t i = 0; i < runs.size(); ++i) {
    std::vector<Tag> dead;
    for (const Batch& batch : segments[i].batches) {
      if (!version.contents.is_live(batch.tag)) dead.push_back(batch.tag);
    }
    if (dead.empty()) continue;
    std::ranges::sort(dead);
    runs[i].transform([dead](const Chunk& block) {
      const std::span<const int32_t> marks = block[kMarkColumn].values<int32_t>();
      return take(block, rows_where(block.size(), [&](Row row) {
                    return !std::ranges::binary_search(dead, tag_in(marks[row]));
                  }));
    });
  }
  return runs;
}

TableScan::TableScan(Version version)
    : version_(std::move(version)),
      shape_(version_.contents),
      order_(order_of(version_.contents.live_batches())) {
  require_history(version_);
}

std::vector<SortedRun> TableScan::open(Cluster& cluster, const BlockFilter& needed) const {
  return open_live(cluster, version_, version_.contents.segments, shape_.stored, needed);
}

std::vector<State> TableScan::states(const Chunk& slice) const {
  const Observations observations{slice, shape_.roles, order_};
  return resolve(observations, observations.events());
}

void require_history(const Version& version) {
  if (version.contents.kind != Contents().kind) {
    fail(Exit::usage, "{} holds the state of 'zipper {}', and this needs a history table",
         printable(version.directory), version.contents.kind);
  }
}

void keep_only_columns(Contents& contents, std::span<const std::string> wanted) {
  const Settings& settings = contents.settings;
  // What an ignored column shows depends on where its row ends, and so on every tracked column.
  if (std::ranges::any_of(wanted, [&](const std::string& name) { return has_name(settings.ignore, name); }))
    return;
  std::erase_if(contents.columns, [&](const TableColumn& column) {
    return !has_name(wanted, column.name) && !contents.is_key(column) &&
           !same_name(column.name, settings.sequence);
  });
}

}  // namespace zipper
