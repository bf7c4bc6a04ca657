#include "cli/launcher/placement.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "cli/request/surroundings.hpp"

namespace zipper::cli {
namespace {

/// About the text that a rank handles in the time that starting mpirun costs.
constexpr int64_t kBytesPerRank = 24 << 20;
constexpr int64_t kMostRanksOnLoginNode = 4;

int64_t usable_cores() {
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                       : sysconf(_SC_NPROCESSORS_ONLN);
  // A container often sees all of the host's cores, and may use a few.
  int64_t quota = 0, period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return std::max<int64_t>(cores, 1);
}

bool can_submit_slurm_jobs() {
  const char* path = std::getenv("PATH");
  std::istringstream directories(path != nullptr ? path : "");
  for (std::string directory; std::getline(directories, directory, ':');) {
    if (access((directory + "/sbatch").c_str(), X_OK) == 0) return true;
  }
  return false;
}

}  // namespace

Placement place_ranks(const Invocation& invocation) {
  const auto& work_bytes = invocation.form.work_bytes;
  if (!invocation.ranks && !work_bytes) return {};
  if (has_variable("SLURM_JOB_ID")) {
    const auto ranks = invocation.ranks ? invocation.ranks : number_variable("SLURM_NTASKS");
    const bool needs_one_node = ranks == 1 || number_variable("SLURM_JOB_NUM_NODES") == 1;
    const bool is_only_node = needs_one_node && has_variable("SLURMD_NODENAME");
    return {.ranks = ranks, .in_allocation = true, .on_this_host = is_only_node};
  }
  if (invocation.ranks) return {.ranks = invocation.ranks};
  int64_t ranks = std::clamp<int64_t>(work_bytes() / kBytesPerRank, 1, usable_cores());
  if (ranks > kMostRanksOnLoginNode && can_submit_slurm_jobs()) ranks = kMostRanksOnLoginNode;
  return {.ranks = ranks};
}

}  // namespace zipper::cli
