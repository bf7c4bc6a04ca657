#include "commands/ingest/batch_pass.hpp"

#include <map>

#include "base/fail.hpp"
#include "column/format.hpp"
#include "table/scan.hpp"

namespace zipper {
namespace {

/// For each snapshot among `batches` and `more`, the one before it.
std::map<Tag, std::optional<Tag>> predecessors(std::vector<Batch> batches, const std::optional<Batch>& more) {
  if (more) batches.push_back(*more);
  const BatchOrder order = order_of(batches);
  std::map<Tag, std::optional<Tag>> before;
  std::optional<Tag> last;
  for (const BatchOrder::Snapshot& snapshot : order.snapshots()) {
    const Tag tag = order.tag_of(snapshot.turn);
    before[tag] = std::exchange(last, tag);
  }
  return before;
}

int64_t count_keys(const Events& events) {
  int64_t keys = events.empty() ? 0 : 1;
  for (size_t at = 1; at < events.size(); ++at) keys += events[at].key != events[at - 1].key ? 1 : 0;
  return keys;
}

}  // namespace

void refuse_backfill(Day batch_date, Day import_date) {
  fail(Exit::refused,
       "the batch is dated {}, but the flat table has changes up to {} and has forgotten on which days "
       "a key was seen unchanged, so an earlier batch may show for too long; to accept that, say --backfill",
       date_text(batch_date), date_text(import_date));
}

BatchPass::BatchPass(Transaction& transaction, Version& next, const IngestPlan& plan, const Input& input,
                     Staged& staged, Tasks tasks)
    : transaction_(transaction),
      next_(next),
      plan_(plan),
      input_(input),
      staged_(staged),
      tasks_(tasks),
      written_{plan.batch},
      order_(order_of(plan_differences())),
      audit_(staged.shape, input, plan.flat != nullptr && plan.flat->repair) {}

/// Returns every batch that the pass meets or makes.
std::vector<Batch> BatchPass::plan_differences() {
  if (plan_.same_id) superseded_.push_back(plan_.same_id->tag);
  const std::map<Tag, std::optional<Tag>> old_bases = predecessors(plan_.others, plan_.same_id);
  for (const auto& [tag, base] : predecessors(plan_.others, plan_.batch)) {
    if (tag == plan_.batch.tag) {
      differences_.push_back({tag, base, tag});
    } else if (old_bases.at(tag) != base) {
      written_.push_back(*std::ranges::find(plan_.others, tag, &Batch::tag));
      written_.back().tag = next_.ledger.next_tag++;
      superseded_.push_back(tag);
      differences_.push_back({tag, base, written_.back().tag});
    }
  }
  std::vector<Batch> all = plan_.others;
  all.insert(all.end(), written_.begin(), written_.end());
  if (plan_.same_id) all.push_back(*plan_.same_id);
  return all;
}

std::vector<SortedRun> BatchPass::open_runs() {
  const bool whole = !differences_.empty();
  std::vector<Segment> segments;
  std::ranges::copy_if(next_.contents.segments, std::back_inserter(segments), [&](const Segment& segment) {
    return whole || tasks_.count ||
           (tasks_.compare_with_same_id &&
            std::ranges::count(segment.batches, plan_.same_id->tag, &Batch::tag) > 0);
  });
  const BlockFilter meets_batch = [&](HashRange hashes) {
    return std::ranges::any_of(staged_.runs, [&](const SortedRun& run) { return run.may_hold(hashes); });
  };
  std::vector<SortedRun> runs = open_live(transaction_.cluster(), next_, segments, staged_.shape.stored,
                                          whole || tasks_.compare_with_same_id ? BlockFilter() : meets_batch);
  for (SortedRun& run : runs) {
    run.transform([](Chunk block) {
      block.columns.push_back(block[kHashColumn]);  // In place of origins, which only the batch's rows need.
      return block;
    });
  }
  std::ranges::move(staged_.runs, std::back_inserter(runs));
  return runs;
}

void BatchPass::visit(const Chunk& slice) {
  const Observations observations{slice, staged_.shape.roles, order_};
  const Turn own = order_.turn_of(plan_.batch.tag);
  Events stored = observations.events();
  Events batch = extract(stored, own);
  if (plan_.flat != nullptr) {
    batch = audit_.chain(observations, batch);
  } else {
    settle_batch(observations, batch, staged_.shape, input_);
  }
  own_.keys += count_keys(batch);

  const auto turn_of = [&](std::optional<Tag> tag) {
    return tag ? std::optional(order_.turn_of(*tag)) : std::nullopt;
  };
  Effect effect(observations, stored, batch, own,
                turn_of(plan_.same_id ? std::optional(plan_.same_id->tag) : std::nullopt));
  if (tasks_.count) effect.count(own_.counts);
  own_.repeats = own_.repeats && effect.repeats();
  if (!writer_) return;
  Events output;
  for (const Difference& difference : differences_) {
    output = observations.merge(output, effect.difference(*turn_of(difference.target),
                                                          turn_of(difference.base), *turn_of(difference.as)));
  }
  if (!order_.is_snapshot(own))
    output = output.empty() ? std::move(batch) : observations.merge(output, batch);
  writer_->append(observations.materialize(output, staged_.shape.columns()));
}

BatchPass::Result BatchPass::run() {
  Cluster& cluster = transaction_.cluster();
  cluster.meter().phase("merge");
  own_.repeats = tasks_.compare_with_same_id;
  std::vector<SortedRun> runs = open_runs();
  if (tasks_.write) writer_.emplace(transaction_, staged_.shape.stored, next_.ledger.next_tag);
  for_each_slice(cluster, staged_.stripes, std::move(runs), [&](const Chunk& slice) { visit(slice); });
  if (writer_) writer_->end_rows();

  Batch& batch = written_[0];
  batch.keys = cluster.sum(own_.keys);
  Result result{total(cluster, own_.counts), batch.keys};
  if (plan_.flat != nullptr) {
    result.repairs = audit_.finish(cluster, Exit::refused);
    batch.date = static_cast<Day>(cluster.max(audit_.latest_day()));
  }
  result.date = batch.date;
  result.repeats = !cluster.any(!own_.repeats);
  if (result.repeats && writer_) {
    writer_->finish(written_);  // The file must be closed before it is removed.
    transaction_.discard();
  }
  return result;
}

void BatchPass::finish() {
  if (!writer_) return;
  next_.contents.segments.push_back(writer_->finish(written_));
  retire(next_.contents, superseded_);
}

}  // namespace zipper
