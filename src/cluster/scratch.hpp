#pragma once

#include <optional>
#include "base/file.hpp"
#include "cluster/cluster.hpp"

namespace zipper {

/// Bytes that one rank sets aside in an unnamed file, which is made when first needed.
class Scratch {
 public:
  struct Place {
    int64_t offset;
    int64_t bytes;
  };

  explicit Scratch(Cluster& cluster) : cluster_(cluster) {}

  /// Returns the offset.
  int64_t put(std::string_view bytes);
  Buffer get(Place place) const;
  /// Lets later bytes take the room of all so far.
  void clear() { size_ = 0; }

 private:
  Cluster& cluster_;
  std::optional<File> file_;
  int64_t size_ = 0;
};

}  // namespace zipper
