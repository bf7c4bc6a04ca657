#pragma once

#include <optional>

#include "wide/flow.hpp"
#include "wide/state/wide_table.hpp"

namespace zipper {

/// Columns that wide rows gain when they are read: of their user or their province. Every call is collective.
class Dimension {
 public:
  /// The dimensions of `--dim`, in a fixed order. Each source is a history table, which is read as of each
  /// row's day, or a file. `table` must outlive them.
  static std::vector<Dimension> open(Cluster& cluster, const WideTable& table, const Pairs& sources);

  const std::string& name() const { return name_; }
  /// The columns that it adds.
  const Schema& schema() const { return schema_; }
  /// The history table's version; nothing for a file.
  std::optional<int64_t> version() const { return history_ ? std::optional(history_->number) : std::nullopt; }
  /// Changes whenever the source has.
  uint64_t fingerprint() const;

  /// Sends the wide rows of `source` on with the columns added. Returns how many had an id that was not
  /// found.
  int64_t join(const Source& source, const Sink& sink) const;

 private:
  Dimension(Cluster& cluster, const WideTable& table, std::string name, const std::string& source);
  Schema open_history(const std::string& source);
  Schema open_file(const std::string& source);
  void keep_one_row_each(const Chunk& rows, const std::string& source);
  Chunk look_up(const Chunk& rows, int64_t& missing) const;
  Chunk with_age(Chunk rows) const;

  Cluster& cluster_;
  const WideTable& table_;
  std::string name_;
  Names attributes_;  // By their names in the source.
  size_t id_column_ = 0;
  Schema schema_;
  std::optional<Version> history_;
  Chunk file_rows_;  // Hashes, ids and attributes, by hash.
};

}  // namespace zipper
