#pragma once

#include <mpi.h>

#include <memory>

#include "zipper/commands.hpp"
#include "zipper/environment.hpp"
#include "zipper/error.hpp"

namespace zipper {

class Cluster;

/// Runs commands on the ranks of a communicator.
///
/// Every rank makes every call, in the same order and with the same arguments; only `InputOptions::batches`
/// and `OutputOptions::sink` differ by rank. MPI must be initialised, for `MPI_THREAD_FUNNELED` or more,
/// before a session is made, and finalised only after it is gone. A session works on its own duplicate of the
/// communicator, from one thread.
class Session {
 public:
  explicit Session(MPI_Comm communicator, Environment environment = {});
  ~Session();

  /// Throws the same `Error` on every rank, after which the session is still usable. A failure inside MPI or
  /// a collective HDF5 call cannot be agreed on, and aborts the job.
  Summary run(const Command& command);

 private:
  std::unique_ptr<Cluster> cluster_;
};

}  // namespace zipper
