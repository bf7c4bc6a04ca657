#include <format>

#include "base/text.hpp"
#include "column/format.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "store/directory.hpp"
#include "table/shape.hpp"

namespace zipper {
namespace {

Facts describe_columns(const Contents& contents, std::string& report) {
  Facts columns = Facts::array();
  report += "\ncolumns\n";
  for (const TableColumn& column : contents.columns) {
    const bool key = contents.is_key(column);
    const bool ignored = has_name(contents.settings.ignore, column.name);
    columns.push_back({{"name", column.name},
                       {"type", type_name(column.type)},
                       {"key", key},
                       {"ignored", ignored},
                       {"added", column.added}});
    const std::string line =
        std::format("{:<24} {:<14}{}{}{}", printable(column.name), type_name(column.type), key ? " key" : "",
                    ignored ? " ignored" : "", column.added ? " added" : "");
    report += std::format("  {}\n", trim(line));
  }
  return columns;
}

Facts describe_settings(const Version& version, std::string& report) {
  const Settings& settings = version.contents.settings;
  Facts facts{
      {"effective", settings.effective},     {"sequence", settings.sequence},
      {"ignore", settings.ignore},           {"skip", settings.skip},
      {"delete_when", settings.delete_when}, {"timezone", settings.timezone},
      {"open_end", settings.open_end},       {"retain", duration_text(version.ledger.retain_seconds)}};
  report += "\nsettings\n";
  for (const auto& [name, value] : facts.items()) {
    std::string option = name;
    std::ranges::replace(option, '_', '-');
    const std::string text = value.is_array() ? join(value.get<Names>(), ",") : value.get<std::string>();
    if (!text.empty()) report += std::format("  {:<24} {}\n", option, printable(text));
  }
  return facts;
}

}  // namespace

Outcome run(Cluster& cluster, const Info& command) {
  const Version version = load_version(cluster, command.table);
  const Contents& contents = version.contents;
  const std::vector<Batch> batches = contents.live_batches();
  const Names key = Shape(contents).key_names;
  const int64_t erased = version.ledger.erased ? version.ledger.erased->rows : 0;
  int64_t rows = 0;
  for (const Segment& segment : contents.segments) rows += segment.rows;

  Outcome outcome{.facts = {{"kind", contents.kind},
                            {"format", kTableFormat},
                            {"version", version.number},
                            {"oldest_kept", version.ledger.oldest_kept},
                            {"key", key},
                            {"batches", batches.size()},
                            {"segments", contents.segments.size()},
                            {"stored_rows", rows},
                            {"bytes", contents.file_bytes()},
                            {"erased_keys", erased}}};
  const auto line = [&](std::string_view name, const std::string& text) {
    outcome.report += std::format("{:<10} {}\n", name, text);
  };
  line("table",
       std::format("{} ({}, format {})", printable(command.table), printable(contents.kind), kTableFormat));
  line("version", std::format("{} (oldest kept: {})", version.number, version.ledger.oldest_kept));
  line("key", printable(join(key)));
  if (!batches.empty()) {
    line("batches", std::format("{}, from {} to {}", batches.size(), date_text(batches.front().date),
                                date_text(batches.back().date)));
    outcome.facts["first_date"] = date_text(batches.front().date);
    outcome.facts["last_date"] = date_text(batches.back().date);
  }
  line("size", std::format("{} in {}, {}", size_text(contents.file_bytes()),
                           count_of(std::ssize(contents.segments), "segment"), count_of(rows, "stored row")));
  if (erased > 0) line("erased", count_of(erased, "key"));
  outcome.facts["columns"] = describe_columns(contents, outcome.report);
  outcome.facts["settings"] = describe_settings(version, outcome.report);
  return outcome;
}

}  // namespace zipper
