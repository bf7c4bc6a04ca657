#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "zipper/environment.hpp"

namespace zipper {

/// One rank's account of a command: its phases, progress and traffic.
class Meter {
 public:
  using Phases = std::vector<std::pair<std::string, double>>;

  /// Forgets the last command. `report` may be empty; `ranks` scales this rank's rows to the whole job's.
  void restart(decltype(Environment::progress) report, int ranks);

  /// Ends the current phase and starts another. Every rank names the same phases.
  void phase(std::string_view name);
  const std::string& current_phase() const { return current_; }
  /// Reports the share of this rank's phase that is done, and the rows handled since the last call.
  void progress(double fraction, int64_t more_rows);

  /// Ends the current phase, and returns the seconds spent under each name.
  const Phases& finish();

  int64_t bytes_sent = 0;
  int64_t bytes_spilled = 0;
  int64_t rows_owned = 0;  ///< Rows that this rank sorted or scanned, for the skew.

 private:
  decltype(Environment::progress) report_;
  int ranks_ = 1;
  Phases phases_;
  std::string current_;
  std::chrono::steady_clock::time_point started_;
  int64_t phase_rows_ = 0;
};

}  // namespace zipper
