#pragma once

#include <map>
#include <memory>
#include <optional>

#include "wide/row_check.hpp"
#include "wide/state/wide_table.hpp"

namespace zipper {

/// Where one side's new records are.
struct Feed {
  InputOptions options;
  std::vector<FileRange> ranges;  ///< If given, only these are read.
  bool append_rejects = false;
};

/// Reads an input as one side's records.
class RecordsInput {
 public:
  /// Collective. Refuses an input that lacks a listed column. `job` and `side` must outlive it.
  RecordsInput(Cluster& cluster, const WideJob& job, const Side& side, const Feed& feed);

  /// This rank's next records, perhaps none; nothing at the end.
  std::optional<Chunk> next();
  double progress() const { return input_->progress(); }
  /// Collective. Tells the user of the fields that no visit had.
  void note_empty_fields();
  /// Collective. The counts of rows that were left out, by reason.
  std::map<std::string, int64_t> finish();

 private:
  Chunk visits_in(const InputRows& rows);
  Chunk changes_in(const InputRows& rows);
  bool is_detail_among_orders(const Chunk& values, Row row) const;
  std::vector<Instant> instants_of_changes(RowCheck& check) const;
  size_t field(size_t column) const { return column - side_.first_field; }

  Cluster& cluster_;
  const WideJob& job_;
  const Side& side_;
  std::unique_ptr<Input> input_;
  // The listed columns; then for visits the page and the previous page, and for orders any `order_id`.
  std::vector<Wanted> wanted_;
  std::vector<int64_t> filled_;  // How many visits have each listed field.
  int64_t not_entry_pages_ = 0;
  int64_t anonymous_ = 0;
};

}  // namespace zipper
