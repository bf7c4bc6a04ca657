#include "cluster/cluster.hpp"

#include <cstdlib>

#include "base/fail.hpp"
#include "cluster/memory.hpp"
#include "support/ranks.hpp"

namespace zipper {
namespace {

using ClusterTest = RanksTest;

TEST_F(ClusterTest, OneRanksErrorReachesRanksThatAreInOtherCalls) {
  const auto error = error_of([&] {
    if (cluster.rank() == cluster.size() - 1) fail(Exit::damaged, "only on the last rank");
    cluster.all_gather("waiting");
    ADD_FAILURE() << "went on after a failure";
  });
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), Exit::damaged);
  EXPECT_STREQ(error->what(), "only on the last rank");
  EXPECT_EQ(cluster.sum(1), cluster.size());
}

TEST_F(ClusterTest, TheEarliestInputErrorWins) {
  const auto error =
      error_of([&] { throw InputError(100 - cluster.rank(), std::to_string(cluster.rank())); });
  EXPECT_EQ(error->what(), std::to_string(cluster.size() - 1));
}

TEST_F(ClusterTest, AnInnerAttemptDoesNotCatchAnEarlierFailure) {
  const auto error = error_of([&] {
    if (cluster.is_root()) fail(Exit::usage, "outer");
    cluster.attempt([&] { cluster.agree(); });
    ADD_FAILURE() << "the failure was swallowed";
  });
  EXPECT_STREQ(error->what(), "outer");
}

TEST_F(ClusterTest, ControlMessages) {
  const auto [before, total] = cluster.share(cluster.rank() + 1);
  EXPECT_EQ(before, cluster.rank() * (cluster.rank() + 1) / 2);
  EXPECT_EQ(total, cluster.size() * (cluster.size() + 1) / 2);
  EXPECT_EQ(cluster.min(-cluster.rank()), 1 - cluster.size());
  EXPECT_EQ(cluster.from_root([] { return std::string("a\0b", 3); }), std::string("a\0b", 3));
  EXPECT_EQ(cluster.all_gather(std::string(cluster.rank(), 'x')).back(),
            std::string(cluster.size() - 1, 'x'));
}

TEST_F(ClusterTest, AReceiverTakesNoMoreThanItsStepAtOnce) {
  std::vector<int64_t> sizes(cluster.size());
  sizes[0] = 100;
  std::string senders;
  cluster.exchange(std::string(100, static_cast<char>('a' + cluster.rank())), sizes, 250,
                   [&](const std::vector<Buffer>& messages) {
                     EXPECT_LE(messages.size(), 2);
                     for (const Buffer& message : messages) senders += message->ToString().substr(99);
                   });
  EXPECT_EQ(senders, cluster.is_root() ? std::string("abcdefghij").substr(0, cluster.size()) : "");
}

TEST_F(ClusterTest, TheMemoryLimitIsTheLeastOfHostCgroupsAndSlurm) {
  write_file("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable: 8000000 kB\n");
  EXPECT_EQ(node_memory_bytes(directory), 8000000 * int64_t{1024});
  write_file("proc/self/cgroup", "0::/job/step\n");
  write_file("sys/fs/cgroup/job/memory.max", "3000000000\n");
  write_file("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(node_memory_bytes(directory), 3000000000);
  setenv("SLURM_MEM_PER_CPU", "100", 1);
  setenv("SLURM_CPUS_ON_NODE", "4", 1);
  EXPECT_EQ(node_memory_bytes(directory), 400 << 20);
  unsetenv("SLURM_MEM_PER_CPU");
  unsetenv("SLURM_CPUS_ON_NODE");
}

}  // namespace
}  // namespace zipper
