#pragma once

// Rows to any output, written by all ranks.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "column/column.hpp"
#include "zipper/options.hpp"

namespace zipper {

struct OutputLayout {
  Schema schema;
  /// A zipper table's own two `date` columns, where they are written.
  std::optional<size_t> start_column;
  std::optional<size_t> end_column;
  /// How text spells `kOpenDay` in `end_column`. `null` means NULL.
  std::string open_end = "9999-12-31";
  /// A rough size of all rows in memory, for planning only.
  int64_t expected_bytes = 0;
  /// The key's columns, to have a terminal draw each key's timeline and mark what changed from the row above.
  std::vector<size_t> timeline_key_columns;
  /// Of parts, where the rows are ready-made lines of another format.
  std::string extension;
};

/// Ranks append rows in rounds. The output's order is by round, then rank, then call. It appears under its
/// name only at `commit`; an output that is destroyed before that leaves nothing behind. A value that the
/// format cannot hold throws `Exit::refused`. Where standard output is a closed pipe, `Exit::ok` is thrown.
class Output {
 public:
  /// Collective. `options.sort` is the caller's business.
  static std::unique_ptr<Output> open(Cluster& cluster, const OutputOptions& options, OutputLayout layout);
  virtual ~Output() = default;

  /// Takes rows of the layout's schema, on this rank alone.
  virtual void append(const Chunk& rows) = 0;
  /// Collective. Writes what was appended since the last round.
  virtual void end_round() = 0;
  /// Collective. Ends the last round, syncs, and renames the output into place.
  virtual void commit() = 0;
};

/// True for `http://` and `https://`, which `Output` refuses.
bool is_url(const std::string& path);

/// True where rows stay in memory until `end_round`, so that a round should hold some tens of MiB a rank.
/// False for parts and sinks, which take any amount in one round.
bool needs_rounds(const OutputOptions& options);

/// True where the rows are printed to a terminal, and so should be sorted.
bool is_for_terminal(const Cluster& cluster, const OutputOptions& options);

}  // namespace zipper
