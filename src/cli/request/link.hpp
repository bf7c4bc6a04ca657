#pragma once

// A local socket between a launcher and the ranks that it starts through mpirun. It does three things that
// mpirun does not: the ranks get the launcher's own standard streams, so rows are not relayed; they die with
// the launcher; and the exit code comes back without mpirun's banner.
//
// mpirun's own exit code proves nothing: it can be zero after a host has died. So only rank 0's report
// counts. From another host, that report follows the rows on standard output, marked with the link's name.

#include <array>
#include <optional>
#include <string>

namespace zipper::cli {

/// The launcher's end. Its sockets stay open until the process ends, as closing one kills its rank.
class LinkServer {
 public:
  /// Throws `Exit::system`.
  LinkServer();
  const std::string& name() const { return name_; }

  /// For mpirun's standard output.
  int output() const { return output_[1]; }

  /// Serves ranks and passes on mpirun's output until `stop` can be read. Returns the code that was reported.
  std::optional<int> serve_until(int stop);

 private:
  /// False when there is nothing to read.
  bool relay();

  std::string name_;
  int listener_;
  std::array<int, 2> output_{};
  std::string held_;  // The end of the output so far, in which a report may be starting.
  std::optional<int> reported_;
};

/// The rank's end.
class LinkClient {
 public:
  /// Takes over the launcher's streams, if the launcher is on this host.
  explicit LinkClient(std::string name);
  /// For rank 0, once all its output is written.
  void report(int exit_code) const;

 private:
  std::string name_;
  std::optional<int> connection_;
};

}  // namespace zipper::cli
