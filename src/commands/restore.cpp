#include <format>

#include "commands/commands.hpp"
#include "store/directory.hpp"
#include "store/manifest.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const Restore& command) {
  return change_table(
      cluster, command.table, Transaction::Mode::change, command.dry_run, [&](Transaction& transaction) {
        Version next = transaction.base();
        next.contents = load_version(cluster, command.table, command.version).contents;
        if (encode_manifest(next) == encode_manifest(transaction.base())) {
          return Outcome{
              std::format("the table already equals version {}, so nothing changed", command.version)};
        }
        transaction.commit(next, std::format("restore version {}", command.version));
        return Outcome{std::format("restored version {}", command.version)};
      });
}

}  // namespace zipper
