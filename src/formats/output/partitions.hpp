#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "cluster/scratch.hpp"
#include "formats/output/plan.hpp"

namespace zipper {

/// Sorts one rank's rows into Hive partitions, in bounded memory, so that each can be written in turn.
class Partitions {
 public:
  /// Takes the text of `--partition-by`. Throws `Exit::usage`.
  Partitions(Cluster& cluster, std::string_view option, const OutputPlan& plan);

  /// What the files hold: the partition's own name is no column of theirs, as Hive demands.
  const OutputPlan& file_plan() const { return file_plan_; }

  void add(const Chunk& rows);
  /// Hands over all rows so far, each with its `NAME=VALUE` directory. A directory's rows come together, in
  /// the order in which they were added.
  void drain(const std::function<void(const std::string& directory, const Chunk& rows)>& visit);

 private:
  struct Partition {
    std::string directory;
    std::vector<Scratch::Place> spilled;
  };

  std::string directory_of(const Column& column, size_t row) const;
  uint32_t partition_of(const Column& column, size_t row);
  /// The held rows by partition, and where each partition starts among them.
  std::pair<Chunk, Rows> sort_held();
  void spill();

  Cluster& cluster_;
  OutputPlan plan_;
  OutputPlan file_plan_;
  std::string name_;
  size_t column_ = 0;
  std::vector<size_t> kept_columns_;

  std::vector<Partition> partitions_;
  std::unordered_map<std::string, uint32_t> by_value_;
  std::vector<Chunk> held_;
  std::vector<uint32_t> held_partitions_;  // Of each held row.
  int64_t held_bytes_ = 0;
  Scratch scratch_{cluster_};
};

}  // namespace zipper
