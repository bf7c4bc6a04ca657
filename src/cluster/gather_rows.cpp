#include "cluster/gather_rows.hpp"

#include "column/gather.hpp"
#include "column/wire.hpp"

namespace zipper {

Chunk all_gather_rows(Cluster& cluster, std::span<const Type> types, std::vector<Chunk> own) {
  own.push_back(Chunk::nulls(types, 0));
  std::vector<Chunk> all;
  for (const std::string& bytes : cluster.all_gather(std::string_view(*serialize(concat(own))))) {
    all.push_back(deserialize(copy_to_buffer(bytes)));
  }
  return concat(all);
}

}  // namespace zipper
