#include "generate/generate.hpp"

#include "base/text.hpp"
#include "commands/commands.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const Generate& command) {
  const int64_t rows = write_generated(cluster, command);
  return {.message = "generated " + count_of(rows, "row"), .facts = {{"rows", rows}}};
}

}  // namespace zipper
