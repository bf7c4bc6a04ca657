#include "commands/ingest/plan.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/format.hpp"
#include "column/zone.hpp"
#include "commands/arguments.hpp"
#include "table/shape.hpp"

namespace zipper {
namespace {

/// An empty name is how the command line clears a list.
Names checked_names(const Names& names, std::string_view option) {
  Names checked;
  for (const std::string& name : names) {
    if (trim(name).empty()) continue;
    require_plain(name, option);
    if (!has_name(checked, name)) checked.emplace_back(trim(name));
  }
  return checked;
}

void require_same_key(const Names& given, const Contents& contents) {
  const Names key = Shape(contents).key_names;
  if (!given.empty() && !std::ranges::equal(given, key, same_name)) {
    fail(Exit::usage, "--key {} is not the table's key, {}; a key cannot change", printable(join(given, ",")),
         printable(join(key, ",")));
  }
}

void remember_zone(const std::string& zone, Settings& settings) {
  if (zone.empty() || zone == settings.timezone) return;
  if (!settings.timezone.empty()) {
    fail(Exit::usage, "--timezone {} is not the table's zone, {}, by which its days are already cut",
         quote(zone), settings.timezone);
  }
  const Zone known(zone);
  settings.timezone = zone;
}

}  // namespace

Batch describe_batch(const BatchOptions& options) {
  if (options.snapshot && !options.changed_on.empty()) {
    fail(Exit::usage,
         "--changed-on picks a delta from a full dump, and --snapshot takes all of it; give one of them");
  }
  const Day date = parse_day_option(options.date, "--date");
  if (date >= kOpenDay)
    fail(Exit::usage, "--date {} is the open end; give the day that the batch is for", quote(options.date));
  if (!options.id.empty()) require_plain(options.id, "--batch");
  return {.id = options.id.empty() ? date_text(date) : options.id,
          .date = date,
          .kind = options.snapshot ? BatchKind::snapshot : BatchKind::delta};
}

Batch describe_import() { return {.id = "import", .date = kFirstDay, .kind = BatchKind::import}; }

void remember(const TableOptions& options, Version& version) {
  Settings& settings = version.contents.settings;
  if (!version.contents.key.empty()) {
    require_same_key(options.key, version.contents);
  } else if (options.key.empty()) {
    fail(Exit::usage, "--key is required: name the column or columns that identify a row, as in --key id");
  }
  if (options.effective) settings.effective = checked_names(*options.effective, "--effective");
  if (options.ignore) settings.ignore = checked_names(*options.ignore, "--ignore");
  if (options.sequence) settings.sequence = join(checked_names({*options.sequence}, "--sequence"));
  for (const std::string& name : checked_names(options.skip, "--skip")) {
    if (!has_name(settings.skip, name)) settings.skip.push_back(name);
  }
  if (options.delete_when) {
    settings.delete_when = *options.delete_when;
    if (!settings.delete_when.empty()) require_plain(settings.delete_when, "--delete-when");
  }
  remember_zone(options.timezone, settings);
  if (!options.open_end.empty()) settings.open_end = parse_open_end(options.open_end);
  if (!options.retain.empty())
    version.ledger.retain_seconds = parse_seconds_option(options.retain, "--retain");
}

}  // namespace zipper
