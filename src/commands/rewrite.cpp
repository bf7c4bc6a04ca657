#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/commands.hpp"
#include "commands/ingest/batch_pass.hpp"
#include "commands/ingest/binding.hpp"
#include "commands/row_writer.hpp"

namespace zipper {
namespace {

void refuse_half_open_in_place(const Rewrite& command) {
  std::error_code ignored;
  const auto is_output = [&](const std::string& path) {
    return std::filesystem::equivalent(path, command.output.path, ignored);
  };
  if (command.flat.half_open && std::ranges::any_of(command.old.paths, is_output)) {
    fail(Exit::usage,
         "the new table's rows include their last day, so the next run with --half-open would misread "
         "it; write it under another name, and leave out --half-open from then on");
  }
}

/// The runs of both, with the batch's columns, which include the old table's.
std::vector<SortedRun> joint_runs(Staged& old, Staged& batch) {
  std::vector<SortedRun> runs = std::move(old.runs);
  for (size_t i = 0; i < runs.size() && old.shape.stored != batch.shape.stored; ++i) {
    runs[i].transform([from = old.shape.stored, to = batch.shape.stored](const Chunk& rows) {
      return adapt(rows, from, to);
    });
  }
  std::ranges::move(batch.runs, std::back_inserter(runs));
  return runs;
}

}  // namespace

Outcome run(Cluster& cluster, const Rewrite& command) {
  refuse_half_open_in_place(command);
  Version table;
  remember(command.settings, table);
  const IngestPlan old_plan{command.old,   command.settings, command.batch,
                            &command.flat, "old-",           describe_import()};
  IngestPlan plan{command.input, command.settings, command.batch, nullptr, "", describe_batch(command.batch)};
  plan.batch.tag = 1;
  work_beside(cluster, command.output);

  // Both go to the same stripes, which are cut once the old table's columns and size are known.
  const std::unique_ptr<Input> old_input = open_input(cluster, old_plan, table.contents);
  Version preview = table;
  bind_columns(*old_input, old_plan, preview);
  const std::unique_ptr<Input> input = open_input(cluster, plan, preview.contents);
  const int64_t batch_bytes = estimate(cluster, *input, table.contents.settings).bytes;
  int64_t bytes = 0;
  const auto cut = [&](int64_t old_bytes) {
    return stripes_for(cluster, command.output, bytes = old_bytes + batch_bytes);
  };
  Staged old = stage(cluster, *old_input, old_plan, table, {cut, 0.4});
  Staged batch = stage(cluster, *input, plan, table, {[&](int64_t) { return old.stripes; }, 0.2});

  cluster.meter().phase("merge");
  const BatchOrder order = order_of(std::vector{old_plan.batch, plan.batch});
  const Turn own = order.turn_of(plan.batch.tag);
  ChainAudit audit(batch.shape, *old_input, command.flat.repair);
  KeyCounts counts;
  std::optional<RowWriter> writer;
  if (!command.dry_run)
    writer.emplace(cluster, table.contents, command.output, RowWriter::Choices{.expected_bytes = bytes});
  const auto merge = [&](const Chunk& slice) {
    const Observations observations{slice, batch.shape.roles, order};
    Events flat = observations.events();
    Events fresh = extract(flat, own);
    const Events stored = audit.chain(observations, flat);
    settle_batch(observations, fresh, batch.shape, *input);
    Effect(observations, stored, fresh, own, std::nullopt).count(counts);
    if (writer) writer->append(slice, resolve(observations, observations.merge(stored, fresh)));
  };
  for_each_slice(cluster, old.stripes, joint_runs(old, batch), merge, [&] {
    if (writer) writer->end_round();
  });

  const int64_t repairs = audit.finish(cluster, Exit::refused);
  const auto old_date = static_cast<Day>(cluster.max(audit.latest_day()));
  if (plan.batch.date < old_date && !command.batch.backfill) refuse_backfill(plan.batch.date, old_date);
  counts = total(cluster, counts);
  if (command.batch.snapshot && !command.batch.allow_deletes) guard_snapshot(counts, batch.rows, *input);

  Outcome outcome{.message = "dry run, nothing written",
                  .facts = {{"old_rows", old.rows},
                            {"batch_rows", batch.rows},
                            {"repaired", repairs},
                            {"dry_run", command.dry_run}}};
  if (writer) {
    const int64_t rows = writer->commit();
    outcome.message = "wrote " + count_of(rows, "row");
    outcome.facts["rows"] = rows;
  }
  report(counts, outcome);
  old.report(outcome);
  batch.report(outcome);
  return outcome;
}

}  // namespace zipper
