#pragma once

#include <optional>
#include <vector>

#include "commands/ingest/chain_audit.hpp"
#include "commands/ingest/settle.hpp"
#include "commands/ingest/stage.hpp"
#include "table/observation_writer.hpp"

namespace zipper {

/// The one pass over a staged batch, beside as much of the table as it takes. For a plain delta that is none.
/// It holds references, and every call is collective.
class BatchPass {
 public:
  struct Tasks {
    bool count;
    bool compare_with_same_id;
    bool write;
  };
  struct Result {
    KeyCounts counts;
    int64_t keys = 0;
    int64_t repairs = 0;
    Day date = 0;
    bool repeats = false;
  };

  BatchPass(Transaction& transaction, Version& next, const IngestPlan& plan, const Input& input,
            Staged& staged, Tasks tasks);

  Result run();
  /// Puts what `run` wrote into `next`, in place of what it supersedes.
  void finish();

 private:
  /// A snapshot whose stored difference is made anew, because it is new or the one before it changed.
  struct Difference {
    Tag target;
    std::optional<Tag> base;
    Tag as;
  };

  std::vector<Batch> plan_differences();
  std::vector<SortedRun> open_runs();
  void visit(const Chunk& slice);

  Transaction& transaction_;
  Version& next_;
  const IngestPlan& plan_;
  const Input& input_;
  Staged& staged_;
  Tasks tasks_;
  std::vector<Batch> written_;
  std::vector<Tag> superseded_;
  std::vector<Difference> differences_;
  BatchOrder order_;
  ChainAudit audit_;
  std::optional<ObservationWriter> writer_;
  Result own_;
};

[[noreturn]] void refuse_backfill(Day batch_date, Day import_date);

}  // namespace zipper
