#include "cluster/memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/system.hpp"

namespace zipper {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kUnlimited = INT64_MAX;

int64_t slurm_bytes() {
  int64_t mebibytes = number_variable("SLURM_MEM_PER_NODE").value_or(0);
  if (mebibytes <= 0) {
    mebibytes =
        number_variable("SLURM_MEM_PER_CPU").value_or(0) * number_variable("SLURM_CPUS_ON_NODE").value_or(0);
  }
  return mebibytes > 0 ? mebibytes << 20 : kUnlimited;
}

int64_t least_limit_along(fs::path directory, const fs::path& group, const char* file) {
  int64_t least = kUnlimited;
  const auto consider = [&] {
    if (int64_t limit = 0; std::ifstream(directory / file) >> limit) least = std::min(least, limit);
  };
  consider();
  for (const fs::path& part : group.relative_path()) {
    directory /= part;
    consider();
  }
  return least;
}

int64_t cgroup_bytes(const fs::path& root) {
  int64_t least = kUnlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty()) {
      least = std::min(least, least_limit_along(root / "sys/fs/cgroup", group, "memory.max"));
    } else if (controllers == "memory") {
      least =
          std::min(least, least_limit_along(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

}  // namespace

int64_t node_memory_bytes(const std::string& root) {
  return std::min({slurm_bytes(), cgroup_bytes(root),
                   listed_bytes(fs::path(root) / "proc/meminfo", "MemAvailable:").value_or(kUnlimited)});
}

int64_t default_budget_bytes(int64_t node_bytes, int node_ranks) {
  constexpr int64_t kOverheadBytes = 200 << 20;
  constexpr int64_t kLeastBytes = 16 << 20;
  return std::max(node_bytes / node_ranks / 4 * 3 - kOverheadBytes, kLeastBytes);
}

}  // namespace zipper
