#include "base/fail.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "commands/wide/feed_state.hpp"

namespace zipper {
namespace {

void set_columns(Schema& columns, const Pairs& listed, std::string_view option) {
  if (!listed.empty()) columns.clear();
  for (const auto& [name, type] : listed) {
    require_plain(name, option);
    columns.push_back({name, parse_type(type)});
  }
  if (columns.empty())
    fail(Exit::usage, "a new state needs its columns; give --job jobs/order_wide.toml, or {}", option);
}

std::optional<Feed> feed_of(InputOptions options, const Names& paths, const std::string& source) {
  if (paths.empty()) return std::nullopt;
  options.paths = paths;
  if (!source.empty()) options.source = source;
  return Feed{std::move(options)};
}

}  // namespace

Outcome run(Cluster& cluster, const Orders& command) {
  const InputOptions& input = command.wide.input;
  if (command.orders.empty() && command.details.empty())
    fail(Exit::usage, "give --orders, --details or both");
  if (!input.source.empty() && !command.orders.empty() && !command.details.empty()) {
    fail(Exit::usage,
         "orders and details are two tables; give --order-source and --detail-source, not --source");
  }
  WideJob job = remembered_job(cluster, command.wide, kOrdersKind);
  set_columns(job.columns, command.order_columns, "--order-column");
  set_columns(job.detail_columns, command.detail_columns, "--detail-column");
  return feed_state(cluster, command.wide, job,
                    {feed_of(input, command.orders, command.order_source),
                     feed_of(input, command.details, command.detail_source)});
}

}  // namespace zipper
