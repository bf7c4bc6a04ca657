#pragma once

// A local socket between a launcher and the ranks that it starts through mpirun. It does three things that
// mpirun does not: the ranks get the launcher's own standard streams, so rows are not relayed; they die with
// the launcher; and the exit code comes back without mpirun's banner.

#include <optional>
#include <string>

namespace zipper::cli {

/// The launcher's end. Its sockets stay open until the process ends, as closing one kills its rank.
class LinkServer {
 public:
  /// Throws `Exit::system`.
  LinkServer();
  const std::string& name() const { return name_; }

  /// Serves ranks until one reports an exit code, or `stop` can be read.
  std::optional<int> serve_until(int stop) const;

 private:
  std::string name_;
  int listener_;
};

/// The rank's end: takes over the launcher's streams. False where the launcher is not on this host.
bool attach_to_launcher(const std::string& name);

/// For one attached rank.
void report_to_launcher(int exit_code);

}  // namespace zipper::cli
