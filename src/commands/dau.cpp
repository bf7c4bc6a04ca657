#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "commands/wide/feed_state.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const Dau& command) {
  WideJob job = remembered_job(cluster, command.wide, kDauKind);
  if (!command.fields.empty()) {
    job.columns.clear();
    job.paths.clear();
  }
  for (const auto& [name, path] : command.fields) {
    job.columns.push_back({name, Kind::string});
    job.paths.push_back(path);
    require_plain(name, "--field");
    require_plain(path, "--field");
  }
  if (job.columns.empty())
    fail(Exit::usage, "a new state needs its columns; give --job jobs/dau.toml, or --field");
  for (const auto& [name, type] : command.types) {
    job.columns[require_field(job.columns, name, "--type")].type = parse_type(type);
  }
  if (!command.page.empty()) job.page = command.page;
  if (!command.previous_page.empty()) job.previous_page = command.previous_page;
  require_plain(job.page, "--page");
  require_plain(job.previous_page, "--previous-page");
  if (!command.count.empty()) {
    job.counts_users = command.count == "users";
    if (!job.counts_users && command.count != "devices") {
      fail(Exit::usage, "--count takes devices or users, not {}", quote(command.count));
    }
  }
  Feed logs{command.wide.input};
  if (logs.options.format.empty()) logs.options.format = "jsonl";
  return feed_state(cluster, command.wide, job, {logs});
}

}  // namespace zipper
