#include "base/fail.hpp"
#include "base/text.hpp"
#include "cluster/slices.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "commands/row_writer.hpp"
#include "commands/wide/export_wide.hpp"
#include "store/directory.hpp"
#include "table/changes.hpp"
#include "table/scan.hpp"
#include "wide/state/job.hpp"

namespace zipper {
namespace {

std::optional<Day> chosen_day(const Export& command) {
  const int choices =
      (command.current ? 1 : 0) + (command.as_of.empty() ? 0 : 1) + (command.since_version ? 1 : 0);
  if (choices > 1) fail(Exit::usage, "give only one of --as-of, --current and --since-version");
  if (command.current) return kOpenDay;
  return command.as_of.empty() ? std::nullopt : std::optional(parse_day_option(command.as_of, "--as-of"));
}

int64_t export_rows(Cluster& cluster, const Export& command, Version version, std::optional<Day> day) {
  const Schema schema = zipper_schema(version.contents);
  for (const std::string& name : command.columns) require_field(schema, name, "--columns");
  if (day && !command.columns.empty() && !has_name(command.columns, kStartName) &&
      !has_name(command.columns, kEndName)) {
    keep_only_columns(version.contents, command.columns);
  }
  const TableScan table(std::move(version));
  const int64_t bytes = table.contents().memory_bytes();
  RowWriter writer(cluster, table.contents(), command.output,
                   {.columns = command.columns, .open_end = command.open_end, .expected_bytes = bytes});
  const auto write = [&](const Chunk& slice) {
    std::vector<State> states = table.states(slice);
    if (day) keep_day(states, *day);
    writer.append(slice, states);
  };
  for_each_slice(cluster, stripes_for(cluster, command.output, bytes), table.open(cluster), write,
                 [&] { writer.end_round(); });
  return writer.commit();
}

int64_t export_changes(Cluster& cluster, const Export& command, const Version& version) {
  if (find_field(version.contents.schema(), kDeletedName)) {
    fail(Exit::refused,
         "--since-version adds the column {}, which the table has too; rename that with 'zipper alter "
         "--rename'",
         kDeletedName);
  }
  const Version old = load_version(cluster, command.table, command.since_version);
  const int64_t bytes = version.contents.memory_bytes() + old.contents.memory_bytes();
  Changes changes(cluster, old, version);
  RowWriter writer(
      cluster, version.contents, command.output,
      {command.columns, {{std::string(kDeletedName), Kind::boolean}}, command.open_end, bytes / 2});
  changes.for_each(
      stripes_for(cluster, command.output, bytes), [&](const Chunk& rows) { writer.append(rows); },
      [&] { writer.end_round(); });
  return writer.commit();
}

}  // namespace

Outcome run(Cluster& cluster, const Export& command) {
  const std::optional<Day> day = chosen_day(command);
  const Version version = load_version(cluster, command.table, command.version);
  if (is_wide(version.contents)) return export_wide(cluster, command, version);
  if (!command.dimensions.empty() || !command.on.empty() || !command.count_by.empty() ||
      !command.sum.empty() || command.unmatched) {
    fail(Exit::usage,
         "--dim, --on, --count-by, --sum and --unmatched read the state of 'zipper dau' or 'zipper orders', "
         "and {} "
         "is a history table; --as-of gives one of its days",
         printable(command.table));
  }
  work_beside(cluster, command.output);
  cluster.meter().phase("export");
  const int64_t rows = command.since_version ? export_changes(cluster, command, version)
                                             : export_rows(cluster, command, version, day);
  return {std::format("exported {} of version {}", count_of(rows, "row"), version.number),
          "",
          {{"rows", rows}, {"version", version.number}}};
}

}  // namespace zipper
