#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace zipper::cli {

/// Standard error: progress, notes and errors. A terminal gets a bar that is drawn in place, and a log gets a
/// timestamped line now and then. A short run shows no progress.
class Console {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Console(bool is_terminal, std::FILE* stream = stderr, Clock::time_point now = Clock::now());

  void progress(std::string_view phase, double fraction, int64_t rows, Clock::time_point now = Clock::now());
  /// Removes the bar, if one is shown.
  void clear();
  void say(std::string_view text);
  void note(std::string_view text);
  void error(std::string_view text);

 private:
  void labelled(std::string_view label, std::string_view color, std::string_view text);
  void draw_bar(double fraction, const std::string& figures);
  void put(std::string_view text);

  std::FILE* stream_;
  bool is_terminal_;
  bool shows_bar_ = false;
  std::string phase_;
  Clock::time_point phase_started_;
  Clock::time_point last_heard_;
  Clock::time_point next_shown_;
};

/// Writes `text` and a final newline to standard output. Throws `Exit::system`, but not for a closed pipe.
void print_result(std::string_view text);

}  // namespace zipper::cli
