#include "zipper/session.hpp"

#include <sys/resource.h>

#include "base/system.hpp"
#include "commands/commands.hpp"

namespace zipper {
namespace {

int64_t cpu_micros() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * kMicrosPerSecond + usage.ru_utime.tv_usec +
         usage.ru_stime.tv_usec;
}

/// Not `ru_maxrss`, which starts from the size of the process that started this one.
int64_t peak_memory_bytes() { return listed_bytes("/proc/self/status", "VmHWM:").value_or(0); }

double seconds(int64_t micros) { return static_cast<double>(micros) / kMicrosPerSecond; }

/// Adds what the ranks spent. Times are rank 0's, and `skew` is the largest rank's figure over the mean.
void add_costs(Cluster& cluster, Facts& facts, int64_t cpu_micros_before) {
  Meter& meter = cluster.meter();
  double total_seconds = 0;
  for (const auto& [phase, spent] : meter.finish()) {
    facts["phases"][phase] = spent;
    total_seconds += spent;
  }
  const std::vector<int64_t> own{meter.rows_owned, meter.bytes_sent, cpu_micros() - cpu_micros_before,
                                 peak_memory_bytes(), meter.bytes_spilled};
  const std::vector<int64_t> sums = cluster.sum(own);
  const std::vector<int64_t> most = cluster.max(own);
  const auto skew = [&](size_t i) {
    return sums[i] == 0 ? 1.0 : static_cast<double>(most[i]) * cluster.size() / static_cast<double>(sums[i]);
  };
  facts["seconds"] = total_seconds;
  facts["ranks"] = cluster.size();
  facts["cpu_seconds"] = seconds(sums[2]);
  facts["bytes_exchanged"] = sums[1];
  facts["bytes_spilled"] = sums[4];
  facts["memory_budget_bytes"] = cluster.budget_bytes();
  facts["peak_memory_bytes"] = most[3];
  facts["skew"] = skew(0);
  facts["skew_of"] = {{"bytes_exchanged", skew(1)}, {"cpu_seconds", skew(2)}, {"peak_memory_bytes", skew(3)}};
}

}  // namespace

Session::Session(MPI_Comm communicator, Environment environment)
    : cluster_(std::make_unique<Cluster>(communicator, std::move(environment))) {}

Session::~Session() = default;

Summary Session::run(const Command& command) {
  Cluster& cluster = *cluster_;
  const int64_t cpu_micros_before = cpu_micros();
  cluster.meter().restart(cluster.is_root() ? cluster.environment().progress : nullptr, cluster.size());
  cluster.meter().phase("open");
  cluster.work_in(".");
  Summary summary;
  cluster.run([&] {
    Outcome outcome = std::visit([&](const auto& chosen) { return zipper::run(cluster, chosen); }, command);
    add_costs(cluster, outcome.facts, cpu_micros_before);
    summary = {outcome.message, outcome.report,
               outcome.facts.dump(-1, ' ', false, Facts::error_handler_t::replace)};
  });
  return summary;
}

}  // namespace zipper
