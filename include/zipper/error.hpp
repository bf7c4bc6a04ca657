#pragma once

#include <stdexcept>
#include <string>

namespace zipper {

/// How a command ended. The values are the command line's exit codes.
enum class Exit {
  ok = 0,       ///< Done, or already done.
  system = 1,   ///< The system failed: disk full, rank lost, bug.
  usage = 2,    ///< Wrong usage.
  refused = 3,  ///< Input refused.
  busy = 4,     ///< Another writer holds the table.
  damaged = 5,  ///< Damage found.
};

/// The one exception that leaves the library. Every rank throws it with the same code and message. The table
/// and any earlier output file are then either wholly as they were or wholly committed.
class Error : public std::runtime_error {
 public:
  Error(Exit code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Exit code() const { return code_; }

 private:
  Exit code_;
};

}  // namespace zipper
