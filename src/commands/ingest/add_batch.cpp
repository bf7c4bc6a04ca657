#include "commands/ingest/add_batch.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/format.hpp"
#include "commands/ingest/batch_pass.hpp"
#include "table/compaction.hpp"
#include "table/scan.hpp"

#include <ctime>

namespace zipper {
namespace {

[[noreturn]] void refuse_same_id(const Batch& old, std::string_view difference) {
  fail(Exit::refused,
       "the table already has a batch {}, dated {}, with {}; correct it with --replace, or add this one "
       "beside it under another id with --batch ID",
       quote(old.id), date_text(old.date), difference);
}

void place_among_batches(IngestPlan& plan, Version& next) {
  for (Batch& batch : next.contents.live_batches()) {
    if (batch.id == plan.batch.id) {
      plan.same_id = std::move(batch);
    } else {
      plan.others.push_back(std::move(batch));
    }
  }
  plan.batch.tag = next.ledger.next_tag++;
  const std::optional<Batch>& old = plan.same_id;
  if (old && plan.flat != nullptr) plan.batch.date = old->date;
  if (old && !plan.options.replace) {
    if (old->kind != plan.batch.kind)
      refuse_same_id(*old, std::format("another kind ({})", kind_name(old->kind)));
    if (old->date != plan.batch.date) refuse_same_id(*old, "another date");
    return;  // A rerun needs no second --backfill.
  }
  for (const Batch& other : plan.others) {
    if (other.kind == BatchKind::import && plan.batch.date < other.date && !plan.options.backfill) {
      refuse_backfill(plan.batch.date, other.date);
    }
  }
}

bool same_columns(const Batch& old, const Batch& batch, const Contents& contents) {
  return std::ranges::all_of(contents.columns, [&](const TableColumn& column) {
    return std::ranges::count(old.added_columns, column.id) ==
           std::ranges::count(batch.added_columns, column.id);
  });
}

/// True where a delta has about as many rows as the table has keys.
bool could_be_full_dump(const IngestPlan& plan, const Staged& staged, const Input& input) {
  int64_t most_keys = 0;
  for (const Batch& other : plan.others) most_keys = std::max(most_keys, other.keys);
  return plan.batch.kind == BatchKind::delta && !input.is_change_log() && plan.options.changed_on.empty() &&
         most_keys > 0 && staged.rows * 10 >= most_keys * 9;
}

/// Hints need the batch compared with the table, which is done unasked only where it adds little to the cost.
bool is_cheap_to_compare(const Contents& contents, const Staged& staged, bool full_dump) {
  int64_t rows = 0;
  for (const Segment& segment : contents.segments) rows += segment.rows;
  return (full_dump && rows <= 8 * staged.rows) || (!contents.settings.ignore.empty() && rows <= 100'000);
}

void note_likely_slips(const Cluster& cluster, const IngestPlan& plan) {
  if (plan.flat != nullptr) return;
  if (plan.same_id && plan.same_id->kind != plan.batch.kind) {
    cluster.note(std::format(
        "warning: the batch {} was a {} and is now a {}; if that is a slip, replace it again {} --snapshot",
        quote(plan.batch.id), kind_name(plan.same_id->kind), kind_name(plan.batch.kind),
        plan.batch.kind == BatchKind::snapshot ? "without" : "with"));
  }
  // Some zones are a day ahead of UTC.
  if (plan.batch.date > day_of_micros(std::time(nullptr) * kMicrosPerSecond) + 1) {
    cluster.note(std::format("warning: {} is in the future; 'zipper restore' undoes a slip",
                             date_text(plan.batch.date)));
  }
}

}  // namespace

Outcome add_batch(Transaction& transaction, IngestPlan plan, bool stats) {
  Cluster& cluster = transaction.cluster();
  Version next = transaction.base();
  require_history(next);
  remember(plan.settings, next);
  place_among_batches(plan, next);
  const bool snapshot = plan.batch.kind == BatchKind::snapshot;
  stats = stats || snapshot || transaction.dry_run();

  const ErasedKeys erased(cluster, next);
  const std::unique_ptr<Input> input = open_input(cluster, plan, next.contents);
  const int64_t table_bytes = stats || plan.same_id ? next.contents.memory_bytes() : 0;
  Staged staged =
      stage(cluster, *input, plan, next,
            {[&](int64_t bytes) { return Stripes::for_few(cluster, bytes + table_bytes); }, 0.5, &erased});
  plan.batch.added_columns = staged.binding.added_columns;
  const bool may_repeat = plan.same_id && plan.same_id->kind == plan.batch.kind &&
                          plan.same_id->date == plan.batch.date &&
                          same_columns(*plan.same_id, plan.batch, next.contents);
  if (plan.same_id && !may_repeat && !plan.options.replace) refuse_same_id(*plan.same_id, "other columns");

  const bool full_dump = could_be_full_dump(plan, staged, *input);
  BatchPass pass(transaction, next, plan, *input, staged,
                 {.count = stats || is_cheap_to_compare(next.contents, staged, full_dump),
                  .compare_with_same_id = may_repeat,
                  .write = !transaction.dry_run() && (!plan.same_id || plan.options.replace)});
  const BatchPass::Result result = pass.run();

  const std::string name = plan.flat != nullptr
                               ? "the import"
                               : std::format("the {} {}", kind_name(plan.batch.kind), plan.batch.id);
  Outcome outcome{.facts = {{"batch", plan.batch.id},
                            {"date", date_text(result.date)},
                            {"rows", staged.rows},
                            {"keys", result.keys},
                            {"repaired", result.repairs},
                            {"replay", result.repeats}}};
  if (result.repeats) {
    outcome.message = std::format("{} is already in the table, so nothing changed", name);
    if (stats) report(result.counts, outcome);
    compact_if_due(transaction);
    return outcome;
  }
  if (plan.same_id && !plan.options.replace) refuse_same_id(*plan.same_id, "other rows");
  if (const Names& missing = staged.binding.missing_unless_rerun; !missing.empty())
    refuse_missing(*input, next.contents, missing);
  if (snapshot && !plan.options.allow_deletes) guard_snapshot(result.counts, staged.rows, *input);

  cluster.meter().phase("commit");
  pass.finish();
  const char* verb = plan.same_id ? "replace" : plan.others.empty() ? "load" : "merge";
  transaction.commit(next, std::format("{} {}", verb, name));
  for (const std::string& note : staged.binding.notes) cluster.note(note);
  note_likely_slips(cluster, plan);
  hint(cluster, result.counts, full_dump, next.contents.settings);
  outcome.message =
      std::format("{} {}, {}", plan.same_id ? "replaced" : "added", name, count_of(staged.rows, "row"));
  if (stats) report(result.counts, outcome);
  if (result.repairs > 0) outcome.message += "; " + count_of(result.repairs, "repair");
  staged.report(outcome);
  compact_if_due(transaction);
  return outcome;
}

Outcome create_table(Cluster& cluster, const std::string& table, bool dry_run, const IngestPlan& plan) {
  if (plan.options.replace)
    fail(Exit::usage, "--replace corrects a batch of a table that exists; use 'zipper merge'");
  return change_table(cluster, table, Transaction::Mode::create, dry_run, [&](Transaction& transaction) {
    const Version& base = transaction.base();
    if (base.number == 0) return add_batch(transaction, plan, false);
    // The rerun of a command that died after its commit must succeed. With its id taken, it can commit
    // nothing.
    Outcome outcome;
    const std::optional<Error> error = cluster.attempt([&] {
      Version rerun = base;
      remember(plan.settings, rerun);
      if (rerun.contents.settings != base.contents.settings ||
          std::ranges::count(base.contents.live_batches(), plan.batch.id, &Batch::id) == 0) {
        fail(Exit::refused, "another table");
      }
      outcome = add_batch(transaction, plan, false);
    });
    if (!error) return outcome;
    if (error->code() != Exit::refused && error->code() != Exit::usage)
      throw Error(error->code(), error->what());
    fail(Exit::refused,
         "the table {} already exists; add to it with 'zipper merge', or give another directory",
         printable(table));
  });
}

}  // namespace zipper
