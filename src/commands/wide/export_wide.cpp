#include "commands/wide/export_wide.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "commands/row_writer.hpp"
#include "store/directory.hpp"
#include "table/changes.hpp"
#include "wide/publish/publish.hpp"
#include "wide/result.hpp"
#include "wide/view/totals.hpp"
#include "wide/view/wide_rows.hpp"

namespace zipper {
namespace {

void check_choices(const Export& command, const WideTable& table) {
  if (command.current || !command.as_of.empty()) {
    fail(Exit::usage, "--as-of and --current read a history table; --on gives one day of this state");
  }
  if (command.unmatched && !table.has_details())
    fail(Exit::usage, "--unmatched reads the state of 'zipper orders'");
  if (!command.sum.empty() && command.count_by.empty()) fail(Exit::usage, "--sum needs --count-by");
  if (command.since_version && (command.unmatched || !command.count_by.empty())) {
    fail(Exit::usage, "--since-version goes with neither --unmatched nor --count-by");
  }
  if (is_url(command.output.path) &&
      (command.since_version || command.unmatched || !command.count_by.empty() || !command.on.empty())) {
    fail(Exit::usage,
         "an index gets every wide row, and zipper knows what it lacks; leave out --on, --since-version, "
         "--count-by and --unmatched");
  }
}

Outcome publish_rows(Cluster& cluster, const Export& command, View& view, const Version& version) {
  const Destination destination(command.output.path);
  const auto [indexed, deleted] =
      publish(cluster, destination, view, version, choose_columns(view.schema(), command.columns));
  return {std::format("published version {} to {}: {} and {}", version.number, destination.url(),
                      count_of(indexed, "document"), count_of(deleted, "delete")),
          "",
          {{"indexed", indexed}, {"deleted", deleted}}};
}

int64_t write_view(Cluster& cluster, const Export& command, View& view, const Version& version) {
  const Days days = command.on.empty() ? Days() : std::set{parse_day_option(command.on, "--on")};
  OutputLayout layout{.schema = view.schema(),
                      .expected_bytes = wide_bytes(view.table(), version.contents, days)};
  const Source rows = [&](const Sink& sink) { view.read(version, days, sink); };
  if (!command.count_by.empty()) {
    const Totals totals(view.schema(), command.count_by, command.sum);
    layout.schema = totals.schema();
    OutputOptions sorted = command.output;
    sorted.sort = true;
    return write_rows(cluster, sorted, layout, choose_columns(layout.schema, command.columns),
                      columns_between(0, command.count_by.size()),
                      [&](const Sink& sink) { totals.add_up(cluster, rows, layout.expected_bytes, sink); });
  }
  if (!command.since_version) {
    return write_rows(cluster, command.output, layout, choose_columns(layout.schema, command.columns),
                      view.table().key, rows);
  }
  if (find_field(layout.schema, kDeletedName)) {
    fail(Exit::refused, "--since-version adds the column {}, which the state has too", kDeletedName);
  }
  const Version old = load_version(cluster, command.table, command.since_version);
  layout.schema.push_back({std::string(kDeletedName), Kind::boolean});
  Names columns = command.columns;
  if (!columns.empty() && !has_name(columns, kDeletedName)) columns.emplace_back(kDeletedName);
  return write_rows(cluster, command.output, layout, choose_columns(layout.schema, columns), view.table().key,
                    [&](const Sink& sink) { view.read_changes(old, version, days, sink); });
}

}  // namespace

Outcome export_wide(Cluster& cluster, const Export& command, const Version& version) {
  const WideTable table(job_of(version.contents));
  check_choices(command, table);
  View view(cluster, table, command.dimensions, command.unmatched);
  Outcome outcome;
  if (is_url(command.output.path)) {
    outcome = publish_rows(cluster, command, view, version);
  } else {
    work_beside(cluster, command.output);
    const int64_t rows = write_view(cluster, command, view, version);
    outcome = {std::format("exported {} of version {}", count_of(rows, "row"), version.number),
               "",
               {{"rows", rows}}};
  }
  outcome.facts["version"] = version.number;
  for (size_t index = 0; index < view.dimensions().size(); ++index) {
    const std::string& name = view.dimensions()[index].name();
    const int64_t missing = view.missing()[index];
    outcome.facts["missing_" + name] = missing;
    if (missing > 0)
      outcome.message +=
          std::format("; {} missing from {}", count_of(missing, "row's id", "rows' ids"), name);
  }
  return outcome;
}

}  // namespace zipper
