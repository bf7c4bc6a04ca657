#pragma once

#include <optional>
#include <vector>

#include "commands/ingest/plan.hpp"
#include "formats/input.hpp"

namespace zipper {

/// Which of an input's columns serves which purpose. Each `size_t` is an index into `wanted`, unless it says
/// otherwise.
struct Binding {
  /// A new column of text that takes another type if all its values have it.
  struct Guess {
    size_t column;  ///< Among the table's.
    std::vector<Kind> candidates;
    bool exact_spelling;  ///< A key's text must come back as it went in.
  };

  std::vector<Wanted> wanted;
  std::vector<std::optional<size_t>> sources;  ///< For each of the table's columns; nothing for NULLs.
  std::vector<Guess> guesses;
  std::vector<size_t> effective;
  std::vector<size_t> changed_on;
  std::optional<size_t> delete_when;
  std::optional<size_t> start;
  std::optional<size_t> end;
  std::vector<ColumnId> added_columns;  ///< Those that the batch has.
  /// Columns that came after the batch with the same id was merged. Only its rerun may lack them.
  Names missing_unless_rerun;
  Names notes;  ///< For the user.
};

/// Matches the input's columns to the table's, and adds new ones to `version`: all of them where it has none.
/// Refuses columns that are new or missing without consent.
Binding bind_columns(const Input& input, const IngestPlan& plan, Version& version);

[[noreturn]] void refuse_missing(const Input& input, const Contents& contents, const Names& names);

/// Throws unless the type can be a key's.
void require_key_type(const TableColumn& column);

}  // namespace zipper
