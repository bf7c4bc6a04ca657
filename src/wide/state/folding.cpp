#include "wide/state/folding.hpp"

#include "base/text.hpp"
#include "table/compaction.hpp"
#include "wide/state/records.hpp"

namespace zipper {
namespace {

using Segments = std::vector<Segment>;

Segments segments_of(const Contents& contents, const Side& side) {
  Segments segments = contents.segments;
  std::erase_if(segments, [&](const Segment& segment) { return !side.is_in(segment); });
  return segments;
}

Segment fold(Transaction& transaction, const Side& side, const Segments& segments) {
  Cluster& cluster = transaction.cluster();
  cluster.meter().phase("compact");
  Parts parts;
  for (const Segment& segment : segments) add_parts(parts, segment);
  const Stripes stripes = Stripes::for_few(cluster, memory_bytes_of(parts));
  Runs records = open_parts(cluster, transaction.base(), parts, side.layout, stripes);
  PartWriter writer = write_records(transaction, side);
  for_each_slice(cluster, stripes, std::move(records.runs), [&](const Chunk& slice) {
    writer.append(take(slice, standing_records(slice, side, true)));
  });
  return writer.finish();
}

/// `choose` picks among one side's segments.
void fold_chosen(Transaction& transaction, Segments (*choose)(Segments)) {
  Version next = transaction.base();
  Segments& all = next.contents.segments;
  int64_t folded = 0;
  const WideTable table(job_of(next.contents));
  for (const Side& side : table.sides) {
    const Segments chosen = choose(segments_of(next.contents, side));
    if (chosen.size() < 2) continue;
    std::erase_if(all, [&](const Segment& segment) {
      return std::ranges::count(chosen, segment.file, &Segment::file) > 0;
    });
    all.push_back(fold(transaction, side, chosen));
    folded += std::ssize(chosen);
  }
  if (folded > 0) transaction.commit(std::move(next), "compact " + count_of(folded, "segment"));
}

Segments those_due(Segments segments) {
  const Contents contents{.segments = std::move(segments)};
  Segments due;
  for (const size_t index : segments_due(contents)) due.push_back(contents.segments[index]);
  return due;
}

}  // namespace

bool is_compact_state(const Contents& contents) {
  return std::ranges::all_of(WideTable(job_of(contents)).sides,
                             [&](const Side& side) { return segments_of(contents, side).size() < 2; });
}

void compact_state(Transaction& transaction) {
  fold_chosen(transaction, [](Segments all) { return all; });
}

void compact_state_if_due(Transaction& transaction) {
  if (transaction.committed()) transaction.try_to("compact it", [&] { fold_chosen(transaction, those_due); });
}

}  // namespace zipper
