#pragma once

// The product under test. Every call is collective and gives each rank the same answer, so that all ranks
// play the same episode and meet a mismatch together.

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "zipper/session.hpp"

namespace zipper::model {

struct Mismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Reply {
  std::optional<Error> error;
  std::map<std::string, int64_t> numbers;  ///< The integer members of the JSON summary.
};

class Subject {
 public:
  Subject(Cluster& cluster, std::string directory);

  /// Empties the directory and the transcript.
  void reset();
  /// Chooses between ample memory and so little that large batches spill.
  void squeeze(bool tight) { tight_ = tight; }
  std::string path(const std::string& name) const { return directory_ + "/" + name; }
  InputOptions input(const std::string& name, const std::string& csv);

  Reply attempt(const std::string& description, const Command& command);
  /// The same, but an error is a `Mismatch`.
  Reply run(const std::string& description, const Command& command);
  /// Where commands write the rows that `written` reads.
  OutputOptions output() const { return {.path = path("out.csv")}; }
  std::string written();

  /// What was run since `reset`, for the report of a mismatch.
  const std::string& transcript() const { return transcript_; }

 private:
  Cluster& cluster_;
  std::string directory_;
  Session roomy_;
  Session cramped_;
  bool tight_ = false;
  std::string transcript_;
};

Names split(const std::string& text, char separator);

/// Throws a `Mismatch` unless two CSV texts hold the same columns and rows. Column order never counts.
void require_same_rows(const std::string& found, const std::string& expected, bool in_order = false);

}  // namespace zipper::model
