#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/commands.hpp"
#include "commands/ingest/chain_audit.hpp"
#include "commands/ingest/stage.hpp"
#include "commands/row_writer.hpp"
#include "store/directory.hpp"
#include "table/scan.hpp"

namespace zipper {
namespace {

void check_parts(Cluster& cluster, const Version& version, const Segment& segment) {
  const SegmentReader reader(cluster, version, segment);
  for (size_t block = cluster.rank(); block < reader.blocks().size(); block += cluster.size()) {
    reader.read(block, segment.layout);
  }
}

/// Decodes every block, which verifies its checksum and order.
void check_segment(Cluster& cluster, const Version& version, const Segment& segment) {
  const std::string path = printable(segments_path(version.directory) + "/" + segment.file.name);
  const BatchOrder order = order_of(segment.batches);
  const Roles roles{.key = segment.layout.key_indexes()};
  int64_t rows = 0;
  for_each_slice(cluster, Stripes::whole(cluster),
                 open_segments(cluster, version, {&segment, 1}, segment.layout), [&](const Chunk& slice) {
                   rows += static_cast<int64_t>(slice.size());
                   if (segment.batches.empty()) return;
                   // With no two events of a batch on one day of a key, the rows that they resolve to form a
                   // sound chain.
                   Events events = Observations{slice, roles, order}.events();
                   const auto place = [](const Event& event) {
                     return std::tuple(event.key, event.turn, day_of(event.instant));
                   };
                   std::ranges::sort(events, {}, place);
                   if (std::ranges::adjacent_find(events, {}, place) != events.end()) {
                     fail(Exit::damaged, "{} holds two rows of one batch for the same key and day", path);
                   }
                 });
  if (rows = cluster.sum(rows); rows != segment.rows)
    fail(Exit::damaged, "{} holds {} rows, and should hold {}", path, rows, segment.rows);
}

Outcome check_table(Cluster& cluster, const std::string& table) {
  const Version newest = load_version(cluster, table);
  std::vector<Segment> segments = load_all_segments(cluster, newest).contents.segments;
  if (newest.ledger.erased) segments.push_back(*newest.ledger.erased);
  cluster.meter().phase("check");
  int64_t rows = 0;
  for (const Segment& segment : segments) {
    (segment.parts.empty() ? check_segment : check_parts)(cluster, newest, segment);
    rows += segment.rows;
  }
  const int64_t versions = newest.number - newest.ledger.oldest_kept + 1;
  return {"",
          std::format("ok: {}, {}, {}\n", count_of(versions, "version"),
                      count_of(std::ssize(segments), "segment"), count_of(rows, "stored row")),
          {{"ok", true},
           {"version", newest.number},
           {"versions", versions},
           {"segments", segments.size()},
           {"rows", rows}}};
}

Outcome check_flat(Cluster& cluster, const Check& command) {
  Version table;
  remember(command.settings, table);
  const BatchOptions none;
  const IngestPlan plan{command.input, command.settings, none, &command.flat, "", describe_import()};
  work_beside(cluster, {});
  const std::unique_ptr<Input> input = open_input(cluster, plan, table.contents);
  Staged staged = stage(cluster, *input, plan, table, {[&](int64_t) { return Stripes::whole(cluster); }});
  cluster.meter().phase("check");
  const BatchOrder order = order_of({&plan.batch, 1});
  ChainAudit audit(staged.shape, *input, false);
  for_each_slice(cluster, staged.stripes, std::move(staged.runs), [&](const Chunk& slice) {
    const Observations observations{slice, staged.shape.roles, order};
    audit.chain(observations, observations.events());
  });
  audit.finish(cluster, Exit::damaged);
  return {"", std::format("ok: {}\n", count_of(staged.rows, "row")), {{"ok", true}, {"rows", staged.rows}}};
}

}  // namespace

Outcome run(Cluster& cluster, const Check& command) {
  const Names& paths = command.input.paths;
  const bool is_table = paths.size() == 1 && cluster.any(cluster.is_root() && newest_version(paths[0]) > 0);
  if (!is_table && paths.size() == 1 && command.settings.key.empty()) {
    fail(Exit::usage, "{} is not a table directory; to check a flat zipper table, give its --key",
         printable(paths[0]));
  }
  return is_table ? check_table(cluster, paths[0]) : check_flat(cluster, command);
}

}  // namespace zipper
