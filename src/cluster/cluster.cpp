#include "cluster/cluster.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/mpi/collectives.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/serialization/string.hpp>
#include <cstdio>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cluster/memory.hpp"

namespace zipper {

/// Thrown by `agree`. It is no std::exception, so that only `attempt` catches it.
struct Cluster::Failure {
  int64_t place;
  Exit code;
  std::string message;
};

namespace {

constexpr int64_t kNoFailure = INT64_MAX;

int checked_count(int64_t count) {
  ensure(count >= 0 && count <= INT32_MAX);
  return static_cast<int>(count);
}

/// Runs a Boost.MPI call, whose failure cannot be agreed on.
template <class Call>
void or_abort(const Cluster& cluster, Call call) {
  try {
    call();
  } catch (const std::exception& error) {
    cluster.abort(error.what());
  }
}

}  // namespace

Cluster::Cluster(MPI_Comm communicator, Environment environment)
    : world_(std::make_unique<boost::mpi::communicator>(communicator, boost::mpi::comm_duplicate)),
      rank_(world_->rank()),
      size_(world_->size()),
      environment_(std::move(environment)) {
  check(MPI_Comm_set_errhandler(*world_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  if (environment_.memory_bytes > 0) return;
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(*world_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), "MPI_Comm_split_type");
  const int node_ranks = boost::mpi::communicator(node, boost::mpi::comm_take_ownership).size();
  environment_.memory_bytes = min(default_budget_bytes(node_memory_bytes(), node_ranks));
}

Cluster::~Cluster() = default;

Cluster Cluster::alone() const { return {MPI_COMM_SELF, environment_}; }

MPI_Comm Cluster::communicator() const { return *world_; }

int64_t Cluster::chunk_bytes() const {
  // Few ranks are fastest on chunks that stay in cache. Many need larger ones, or their messages get tiny.
  const int64_t wanted = std::clamp<int64_t>(size_ * (int64_t{128} << 10), 8 << 20, 128 << 20);
  return std::clamp<int64_t>(budget_bytes() / 32, 64 << 10, wanted);
}

void Cluster::note(std::string_view message) const {
  if (is_root() && environment_.note) environment_.note(message);
}

void Cluster::run(const std::function<void()>& body) {
  if (const std::optional<Error> error = attempt(body)) throw Error(error->code(), error->what());
}

std::optional<Error> Cluster::attempt(const std::function<void()>& body) {
  agree();  // An earlier failure is not this attempt's to catch.
  try {
    std::optional<Failure> own;
    try {
      body();
    } catch (const InputError& error) {
      own = {error.place(), error.code(), error.what()};
    } catch (const Error& error) {
      own = {-1, error.code(), error.what()};
    } catch (const std::bad_alloc&) {
      own = {-1, Exit::system, "out of memory; lower --memory so that zipper spills sooner"};
    } catch (const std::exception& error) {
      own = {-1, Exit::system, printable(error.what())};
    } catch (const Failure&) {
      throw;
    } catch (...) {
      own = {-1, Exit::system, "a callback threw something that is no std::exception"};
    }
    settle(own ? &*own : nullptr);
    return std::nullopt;
  } catch (const Failure& failure) {
    std::ranges::stable_sort(deferred_, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [order, release] : std::exchange(deferred_, {})) release();
    return Error(failure.code, failure.message);
  }
}

void Cluster::agree() { settle(nullptr); }

void Cluster::settle(const Failure* own) {
  if (size_ == 1) {
    if (own != nullptr) throw Failure(*own);
    return;
  }
  const int64_t place = own != nullptr ? std::min(own->place, kNoFailure - 1) : kNoFailure;
  const int64_t earliest = reduce({place}, MPI_MIN)[0];
  if (earliest == kNoFailure) return;
  const int speaker = static_cast<int>(reduce({place == earliest ? rank_ : size_}, MPI_MIN)[0]);
  int code = own != nullptr ? static_cast<int>(own->code) : 0;
  std::string message = own != nullptr ? own->message : "";
  or_abort(*this, [&] {
    boost::mpi::broadcast(*world_, code, speaker);
    boost::mpi::broadcast(*world_, message, speaker);
  });
  throw Failure{earliest, static_cast<Exit>(code), message};
}

void Cluster::defer(int64_t order, std::function<void()> release) {
  deferred_.emplace_back(order, std::move(release));
}

void Cluster::abort(std::string_view what) const {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  std::fputs(std::format("zipper: rank {} on {} failed in the phase '{}': {}\n", rank_, host.data(),
                         meter_.current_phase(), what)
                 .c_str(),
             stderr);
  MPI_Abort(*world_, static_cast<int>(Exit::system));
  ::_exit(static_cast<int>(Exit::system));
}

void Cluster::on_io_error(void* file, MPI_File_errhandler_function* handler) const {
  MPI_Errhandler made = MPI_ERRHANDLER_NULL;
  check(MPI_File_create_errhandler(handler, &made), "MPI_File_create_errhandler");
  check(MPI_File_set_errhandler(*static_cast<MPI_File*>(file), made), "MPI_File_set_errhandler");
  check(MPI_Errhandler_free(&made), "MPI_Errhandler_free");
}

void Cluster::check(int status, std::string_view call) const {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  abort(std::format("{}: {}", call, text.data()));
}

std::vector<int64_t> Cluster::reduce(std::vector<int64_t> values, MPI_Op operation) {
  check(MPI_Allreduce(MPI_IN_PLACE, values.data(), checked_count(std::ssize(values)), MPI_INT64_T, operation,
                      *world_),
        "MPI_Allreduce");
  return values;
}

std::vector<int64_t> Cluster::sum(std::vector<int64_t> values) {
  agree();
  return reduce(std::move(values), MPI_SUM);
}

std::vector<int64_t> Cluster::max(std::vector<int64_t> values) {
  agree();
  return reduce(std::move(values), MPI_MAX);
}

std::vector<Cluster::Share> Cluster::shares(const std::vector<int64_t>& values) {
  const std::vector<int64_t> totals = sum(values);
  std::vector<int64_t> through = values;
  check(MPI_Scan(MPI_IN_PLACE, through.data(), checked_count(std::ssize(values)), MPI_INT64_T, MPI_SUM,
                 *world_),
        "MPI_Scan");
  std::vector<Share> result(values.size());
  for (size_t i = 0; i < values.size(); ++i) result[i] = {through[i] - values[i], totals[i]};
  return result;
}

std::string Cluster::from_root(const std::function<std::string()>& produce) {
  agree();  // Rank 0 may be about to commit: no rank may have failed.
  std::string bytes = is_root() ? produce() : "";
  bytes.resize(max(std::ssize(bytes)));
  const int count = checked_count(std::ssize(bytes));
  agree();
  or_abort(*this, [&] { boost::mpi::broadcast(*world_, bytes.data(), count, 0); });
  return bytes;
}

void Cluster::on_root(const std::function<void()>& work) {
  agree();
  if (is_root()) work();
  agree();
}

std::vector<std::string> Cluster::gather(std::string_view message) {
  checked_count(sum(std::ssize(message)) + 64 * size_);
  std::vector<std::string> messages;
  or_abort(*this, [&] { boost::mpi::gather(*world_, std::string(message), messages, 0); });
  return messages;
}

std::vector<std::string> Cluster::all_gather(std::string_view message) {
  checked_count(sum(std::ssize(message)) + 64 * size_);
  std::vector<std::string> messages;
  or_abort(*this, [&] { boost::mpi::all_gather(*world_, std::string(message), messages); });
  return messages;
}

void Cluster::exchange(std::string_view bytes, std::span<const int64_t> sizes, int64_t step_bytes,
                       const std::function<void(std::vector<Buffer>)>& receive) {
  ensure(std::ssize(sizes) == size_);
  std::vector<int> outgoing(size_), offsets(size_), incoming;
  int64_t total_bytes = 0;
  for (int to = 0; to < size_; ++to) {
    offsets[to] = checked_count(total_bytes);
    outgoing[to] = checked_count(sizes[to]);
    total_bytes += sizes[to];
  }
  ensure(total_bytes == std::ssize(bytes));
  meter_.bytes_sent += total_bytes - sizes[rank_];
  agree();
  or_abort(*this, [&] { boost::mpi::all_to_all(*world_, outgoing, incoming); });

  // Each receiver tells each sender in which step to send.
  step_bytes = std::min<int64_t>(step_bytes, 1 << 30);
  std::vector<int> receive_step(size_), send_step(size_);
  int last_step = 0;
  int64_t held_bytes = 0;
  for (int from = 0; from < size_; ++from) {
    if (held_bytes > 0 && incoming[from] > 0 && held_bytes + incoming[from] > step_bytes) {
      ++last_step;
      held_bytes = 0;
    }
    receive_step[from] = last_step;
    held_bytes += incoming[from];
  }
  last_step = static_cast<int>(reduce({last_step}, MPI_MAX)[0]);
  if (last_step > 0) or_abort(*this, [&] { boost::mpi::all_to_all(*world_, receive_step, send_step); });

  for (int step = 0; step <= last_step; ++step) {
    std::vector<int> send_counts(size_), receive_counts(size_);
    for (int peer = 0; peer < size_; ++peer) {
      send_counts[peer] = send_step[peer] == step ? outgoing[peer] : 0;
      receive_counts[peer] = receive_step[peer] == step ? incoming[peer] : 0;
    }
    receive(exchange_step(bytes, send_counts, offsets, receive_counts));
  }
}

std::vector<Buffer> Cluster::exchange_step(std::string_view bytes, const std::vector<int>& send_counts,
                                           const std::vector<int>& send_offsets,
                                           const std::vector<int>& receive_counts) {
  std::vector<int> receive_offsets(size_);
  int64_t total_bytes = 0;
  for (int from = 0; from < size_; ++from) {
    receive_offsets[from] = checked_count(total_bytes);
    total_bytes += (receive_counts[from] + int64_t{15}) / 16 * 16;
  }
  const Buffer received = allocate(total_bytes);
  agree();
  check(MPI_Alltoallv(bytes.empty() ? "" : bytes.data(), send_counts.data(), send_offsets.data(), MPI_BYTE,
                      received->mutable_data(), receive_counts.data(), receive_offsets.data(), MPI_BYTE,
                      *world_),
        "MPI_Alltoallv");
  std::vector<Buffer> messages;
  for (int from = 0; from < size_; ++from) {
    if (receive_counts[from] == 0) continue;
    messages.push_back(arrow::SliceBuffer(received, receive_offsets[from], receive_counts[from]));
  }
  return messages;
}

}  // namespace zipper
