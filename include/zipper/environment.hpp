#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace zipper {

/// What a session may use, and how it speaks. Every rank gives the same values.
struct Environment {
  /// Working memory of one rank. Zero takes it from Slurm, the cgroup and the host.
  int64_t memory_bytes = 0;
  /// Directory for spills. Empty means beside the table or output.
  std::string scratch;
  /// Standard output is a terminal: rows printed there are sorted and aligned.
  bool terminal = false;
  bool color = false;
  /// Called on rank 0 with each hint or warning.
  std::function<void(std::string_view message)> note;
  /// Called often on rank 0, with the share of the phase that is done and an estimate of its rows so far.
  std::function<void(std::string_view phase, double fraction, int64_t rows)> progress;
};

/// What a command did. It is complete on rank 0.
struct Summary {
  std::string message;  ///< A line or two, for standard error.
  std::string report;   ///< What `info`, `log` and `check` print on standard output.
  std::string json;     ///< One object: the same facts, phase times, peak memory and rank skew.
};

}  // namespace zipper
