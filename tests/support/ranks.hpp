#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>

#include "cluster/cluster.hpp"
#include "zipper/error.hpp"

namespace zipper {

/// A test that every rank runs, with an empty directory that they share.
class RanksTest : public testing::Test {
 protected:
  explicit RanksTest(Environment environment = {.memory_bytes = 256 << 20});
  ~RanksTest() override;

  std::string path(const std::string& name) const { return directory + "/" + name; }
  /// Collective. Rank 0 writes the file; returns its path.
  std::string write_file(const std::string& name, const std::string& content);
  /// Collective. The error with which `body` ended, if any.
  std::optional<Error> error_of(const std::function<void()>& body) { return cluster.attempt(body); }

  Cluster cluster;
  std::string directory;
};

}  // namespace zipper
