#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "commands/row_writer.hpp"
#include "store/directory.hpp"
#include "wide/join/fact_reader.hpp"
#include "wide/result.hpp"

namespace zipper {
namespace {

/// What a fact gains from the table.
struct Gain {
  Names columns;  ///< By their names in the table.
  bool with_dates = false;
  OutputLayout layout;  ///< Of the joined rows.
};

/// A table's column whose name the facts have too takes the table's name as a prefix.
std::string free_name(const Schema& taken, const std::string& table, std::string name) {
  const std::string prefix = std::filesystem::weakly_canonical(table).filename();
  while (find_field(taken, name)) name = std::format("{}_{}", printable(prefix), name);
  return name;
}

Gain plan_gain(const Enrich& command, const Contents& table, const Schema& facts) {
  Schema all = facts;
  const Schema offered = zipper_schema(table);
  const std::vector<size_t> key = key_columns(table);
  Gain gain{.layout = {.schema = facts}};
  for (size_t column = 0; column < offered.size(); ++column) {
    if (std::ranges::count(key, column) > 0) continue;
    all.push_back({free_name(all, command.table, offered[column].name), offered[column].type});
    const bool chosen = command.columns.empty() || has_name(command.columns, all.back().name);
    if (column >= table.columns.size()) {
      gain.with_dates |= chosen;
    } else if (chosen) {
      gain.columns.push_back(offered[column].name);
      gain.layout.schema.push_back(all.back());
    }
  }
  for (const std::string& name : command.columns) require_field(all, name, "--columns");
  OutputLayout& layout = gain.layout;
  if (gain.with_dates) {
    layout.start_column = layout.schema.size();
    layout.end_column = layout.schema.size() + 1;
    layout.schema.insert(layout.schema.end(), all.end() - 2, all.end());
  }
  layout.open_end = command.open_end.empty() ? table.settings.open_end : parse_open_end(command.open_end);
  return gain;
}

}  // namespace

Outcome run(Cluster& cluster, const Enrich& command) {
  const Version table = load_version(cluster, command.table, command.version);
  require_history(table);
  if (command.on.size() != table.contents.key.size()) {
    fail(Exit::usage, "--on names a column of the facts for each part of the table's key, in the order {}",
         printable(join(Shape(table.contents).key_names)));
  }
  work_beside(cluster, command.output);
  const std::string& zone = command.timezone.empty() ? table.contents.settings.timezone : command.timezone;
  FactReader facts(cluster, command.facts, {command.on, command.at, command.types, command.skip, zone});
  Gain gain;
  std::optional<AsOfJoin> joined;
  do {
    gain = plan_gain(command, table.contents, facts.schema());
    joined.emplace(cluster, table, gain.columns, gain.with_dates);
  } while (!facts.read(*joined));
  const std::map<std::string, int64_t> left_out = facts.finish();

  const Schema& schema = gain.layout.schema;
  gain.layout.expected_bytes = facts.bytes() / std::ssize(facts.schema()) * std::ssize(schema);
  std::vector<size_t> order = choose_columns(schema, command.on);
  order.push_back(require_field(schema, command.at, "--at"));
  AsOfJoin::Counts counts;
  write_rows(cluster, command.output, gain.layout, choose_columns(schema, command.columns), order,
             [&](const Sink& sink) { counts = joined->finish(sink); });

  Outcome outcome{std::format("enriched {}, of which {} matched no state of version {}",
                              count_of(counts.facts, "fact"), counts.unmatched, table.number),
                  "",
                  {{"rows", counts.facts},
                   {"unmatched", counts.unmatched},
                   {"without_key", counts.keyless},
                   {"version", table.number}}};
  report_left_out(left_out, outcome);
  return outcome;
}

}  // namespace zipper
