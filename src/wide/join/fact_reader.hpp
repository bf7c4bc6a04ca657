#pragma once

#include <map>
#include <memory>

#include "formats/input.hpp"
#include "wide/join/as_of_join.hpp"

namespace zipper {

/// Reads facts from any input. Every call is collective.
class FactReader {
 public:
  struct Choices {
    Names on;        ///< The columns that hold a table's key.
    std::string at;  ///< The column that dates a fact.
    Pairs types;
    Names skip;
    std::string timezone;
  };

  /// Refuses an input that lacks a named column.
  FactReader(Cluster& cluster, const InputOptions& options, Choices choices);

  /// The facts' columns: text stays text, unless it is given a type.
  const Schema& schema() const { return schema_; }
  /// Gives every fact to `join`. False if JSON turned out to have more columns: `schema` then has them, and
  /// the caller must read again, into a new join.
  bool read(AsOfJoin& join);
  /// The counts of rows that were left out, by reason.
  std::map<std::string, int64_t> finish() { return input_->finish(); }
  /// The memory that the facts took, on all ranks.
  int64_t bytes() const { return bytes_; }

 private:
  void bind();

  Cluster& cluster_;
  Choices choices_;
  std::unique_ptr<Input> input_;
  Schema schema_;
  std::vector<Wanted> wanted_;
  std::vector<size_t> key_;
  size_t at_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace zipper
