#pragma once

#include <optional>
#include <vector>

#include "store/version.hpp"
#include "zipper/options.hpp"

namespace zipper {

/// How to read one input into a table. It holds references.
struct IngestPlan {
  const InputOptions& input;
  const TableOptions& settings;
  const BatchOptions& options;
  const FlatOptions* flat = nullptr;  ///< For a flat zipper table.
  std::string option_prefix;          ///< Of the input's options.

  Batch batch;                   ///< Its tag, id, date and kind.
  std::vector<Batch> others;     ///< The table's live batches but `same_id`.
  std::optional<Batch> same_id;  ///< The live batch that this one repeats or replaces.
};

/// The id, date and kind that the options give a batch. Throws `Exit::usage`.
Batch describe_batch(const BatchOptions& options);
/// The same for a flat table, whose date is known only once it is read.
Batch describe_import();

/// Takes the remembered options into `version`, whose columns may not be known yet. Throws `Exit::usage`.
void remember(const TableOptions& options, Version& version);

}  // namespace zipper
