#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/meter.hpp"
#include "column/buffer.hpp"
#include "zipper/environment.hpp"
#include "zipper/error.hpp"

namespace boost::mpi {
class communicator;
}

namespace zipper {

/// The ranks of one job, and the only way in which they talk.
///
/// Failure needs no code at the call sites. Inside `run`, any rank may throw at any time. Every collective
/// call here starts with `agree`, where the other ranks meet the one that threw, and all leave `run` with the
/// same `Error`. So no destructor may make a collective call, and code that catches an error around a
/// collective call must do so with `attempt`.
class Cluster {
 public:
  /// Collective.
  Cluster(MPI_Comm communicator, Environment environment);
  ~Cluster();

  /// This rank as a job of its own.
  Cluster alone() const;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  const Environment& environment() const { return environment_; }
  Meter& meter() { return meter_; }
  /// For collective calls of other libraries, each directly after `agree`.
  MPI_Comm communicator() const;

  /// Working memory of one rank, the same on all.
  int64_t budget_bytes() const { return environment_.memory_bytes; }
  /// The unit of work: what a rank reads, sends or writes in one round is a small multiple of this.
  int64_t chunk_bytes() const;
  /// Where to spill: `--scratch`, else the directory last given to `work_in`.
  const std::string& scratch() const {
    return environment_.scratch.empty() ? workplace_ : environment_.scratch;
  }
  void work_in(std::string directory) { workplace_ = std::move(directory); }

  /// Gives the user a hint or warning. Only rank 0's call has an effect.
  void note(std::string_view message) const;

  /// Collective. Runs `body`; if it throws on any rank, throws the earliest error on all.
  void run(const std::function<void()>& body);
  /// Collective. The same, but returns the error.
  std::optional<Error> attempt(const std::function<void()>& body);
  /// Collective. Returns only if no rank has failed.
  void agree();
  /// For a destructor that holds a collective resource: `release` runs on all ranks once a failure is agreed.
  /// Every rank must defer the same releases; they run in rising `order`.
  void defer(int64_t order, std::function<void()> release);
  /// Prints rank, host, phase and `what`, and ends the whole job without unwinding.
  [[noreturn]] void abort(std::string_view what) const;

  /// Has MPI-IO call `handler` at each error on `file`, an `MPI_File`.
  void on_io_error(void* file, MPI_File_errhandler_function* handler) const;

  // All that follow are collective, and return on every rank.

  int64_t sum(int64_t value) { return sum(std::vector{value})[0]; }
  int64_t max(int64_t value) { return max(std::vector{value})[0]; }
  int64_t min(int64_t value) { return ~max(~value); }
  bool any(bool value) { return max(value ? 1 : 0) != 0; }
  std::vector<int64_t> sum(std::vector<int64_t> values);
  std::vector<int64_t> max(std::vector<int64_t> values);

  struct Share {
    int64_t before;  ///< The sum over lower ranks.
    int64_t total;
  };
  Share share(int64_t value) { return shares(std::vector{value})[0]; }
  std::vector<Share> shares(const std::vector<int64_t>& values);

  /// Runs `produce` on rank 0 alone, and returns its result.
  std::string from_root(const std::function<std::string()>& produce);
  /// Runs `work` on rank 0 alone, and waits for it.
  void on_root(const std::function<void()>& work);
  /// Each rank's small message, by rank. `gather` returns them on rank 0 alone.
  std::vector<std::string> gather(std::string_view message);
  std::vector<std::string> all_gather(std::string_view message);

  /// All-to-all: `bytes`, under 2 GiB, holds `sizes[r]` bytes for each rank r in turn. Calls `receive` with
  /// the messages for this rank that are not empty, in rank order, and in as many steps as it takes to hold
  /// no more than `step_bytes` (or one message) at once.
  void exchange(std::string_view bytes, std::span<const int64_t> sizes, int64_t step_bytes,
                const std::function<void(std::vector<Buffer>)>& receive);

 private:
  struct Failure;
  void settle(const Failure* own);
  std::vector<Buffer> exchange_step(std::string_view bytes, const std::vector<int>& send_counts,
                                    const std::vector<int>& send_offsets,
                                    const std::vector<int>& receive_counts);
  void check(int status, std::string_view call) const;
  std::vector<int64_t> reduce(std::vector<int64_t> values, MPI_Op operation);

  std::unique_ptr<boost::mpi::communicator> world_;
  int rank_;
  int size_;
  Environment environment_;
  Meter meter_;
  std::string workplace_ = ".";
  std::vector<std::pair<int64_t, std::function<void()>>> deferred_;
};

}  // namespace zipper
