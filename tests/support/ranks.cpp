#include "ranks.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"

namespace zipper {

RanksTest::RanksTest(Environment environment) : cluster(MPI_COMM_WORLD, std::move(environment)) {
  directory = cluster.from_root([] {
    const auto made = std::filesystem::temp_directory_path() / ("zipper-test-" + random_token());
    std::filesystem::create_directory(made);
    return made.string();
  });
  cluster.work_in(directory);
}

RanksTest::~RanksTest() {
  MPI_Barrier(MPI_COMM_WORLD);
  std::error_code ignored;
  if (cluster.is_root()) std::filesystem::remove_all(directory, ignored);
}

std::string RanksTest::write_file(const std::string& name, const std::string& content) {
  cluster.on_root([&] {
    std::filesystem::create_directories(parent_of(path(name)));
    File(path(name), O_WRONLY | O_CREAT | O_TRUNC).write_at(0, content);
  });
  return path(name);
}

}  // namespace zipper

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
