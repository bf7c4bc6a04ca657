#include "cli/request/catalogue.hpp"

#include <algorithm>

#include "cli/request/shared_options.hpp"
#include "cli/request/wide_forms.hpp"
#include "cli/request/work.hpp"

namespace zipper::cli {
namespace {

void add_input_argument(Form& form, InputOptions& input) {
  form.words("input", "INPUT", input.paths, "The batch: files, or directories of files")
      .positional()
      .required();
}

void scans(Form& form, const std::string& table) {
  form.work_bytes = [&table] { return text_bytes_in({table}); };
}

void describe(Form& form, Init& init) {
  add_table_argument(form, init.table);
  add_input_argument(form, init.input);
  add_dry_run(form, init.dry_run);
  add_batch_options(form, init.batch);
  add_table_options(form, init.settings, true);
  add_input_options(form, init.input);
  form.work_bytes = [&init] { return text_bytes_in(init.input.paths); };
}

void describe(Form& form, Merge& merge) {
  add_table_argument(form, merge.table);
  add_input_argument(form, merge.input);
  form.flag("stats", merge.stats, "Also count new, changed, unchanged and deleted keys");
  add_dry_run(form, merge.dry_run);
  add_batch_options(form, merge.batch);
  add_table_options(form, merge.settings, false);
  add_input_options(form, merge.input);
  form.work_bytes = [&merge] {
    const bool reads_table = merge.stats || merge.dry_run || merge.batch.snapshot;
    return text_bytes_in(merge.input.paths) + (reads_table ? text_bytes_in({merge.table}) : 0);
  };
}

void describe(Form& form, Rewrite& rewrite) {
  Option& old =
      form.words("old", "OLD", rewrite.old.paths, "The flat table: a file, or a directory of files");
  old.positional().required().shape = Shape::value;
  add_input_argument(form, rewrite.input);
  add_dry_run(form, rewrite.dry_run);
  add_batch_options(form, rewrite.batch);
  add_table_options(form, rewrite.settings, true);
  add_flat_options(form, rewrite.flat);
  add_input_options(form, rewrite.input);
  add_input_options(form, rewrite.old, "old-");
  add_output_options(form, rewrite.output);
  form.work_bytes = [&rewrite] {
    return text_bytes_in(rewrite.old.paths) + text_bytes_in(rewrite.input.paths);
  };
}

void describe(Form& form, Import& import) {
  add_table_argument(form, import.table);
  form.words("old", "OLD", import.old.paths, "The flat table: files, or directories of files")
      .positional()
      .required();
  add_dry_run(form, import.dry_run);
  add_table_options(form, import.settings, true);
  add_flat_options(form, import.flat);
  add_input_options(form, import.old);
  form.work_bytes = [&import] { return text_bytes_in(import.old.paths); };
}

void describe(Form& form, Export& command) {
  add_table_argument(form, command.table);
  form.add("as-of", "DATE", command.as_of, "Only the rows that were true on this day");
  form.flag("current", command.current, "Only the open rows");
  form.add("columns", "COLS", command.columns, "Only these columns");
  form.add("version", "N", command.version, "Read an older version");
  form.add("since-version", "N", command.since_version, "All rows of the keys affected since this version");
  add_view_options(form, command);
  add_output_options(form, command.output);
  add_open_end(form, command.open_end);
  scans(form, command.table);
}

void describe(Form& form, History& history) {
  add_table_argument(form, history.table);
  form.words("key-values", "KEY", history.keys, "A value for each key column").positional().required();
  form.add("version", "N", history.version, "Read an older version");
  add_output_options(form, history.output);
  add_open_end(form, history.open_end);
}

void describe(Form& form, Info& info) { add_table_argument(form, info.table); }

void describe(Form& form, Log& log) { add_table_argument(form, log.table); }

void describe(Form& form, Check& check) {
  form.words("table", "TABLE", check.input.paths, "A table's directory or, with --key, a flat table's files")
      .positional()
      .required();
  add_table_options(form, check.settings, false);
  add_flat_options(form, check.flat);
  add_input_options(form, check.input);
  form.work_bytes = [&check] { return text_bytes_in(check.input.paths); };
}

void describe(Form& form, Rollback& rollback) {
  add_table_argument(form, rollback.table);
  form.add("to", "DATE", rollback.to, "The last day to keep").required();
  add_dry_run(form, rollback.dry_run);
}

void describe(Form& form, Restore& restore) {
  add_table_argument(form, restore.table);
  form.add("version", "N", restore.version, "The version to return to, as log shows it")
      .positional()
      .required()
      .in_section_only();
  add_dry_run(form, restore.dry_run);
}

void describe(Form& form, Alter& alter) {
  add_table_argument(form, alter.table);
  form.add("type", "COL:TYPE", alter.types, "Change a column's type").in_section_only();
  form.add("rename", "OLD:NEW", alter.rename, "Change a column's name").in_section_only();
  form.add("drop", "COLS", alter.drop, "Remove columns, and skip them from now on");
  add_dry_run(form, alter.dry_run);
  form.work_bytes = [&alter] { return alter.types.empty() ? 0 : text_bytes_in({alter.table}); };
}

void describe(Form& form, Erase& erase) {
  add_table_argument(form, erase.table);
  add_dry_run(form, erase.dry_run);
  const size_t shared = form.options().size();
  form.words("key-values", "KEY", erase.keys, "A value for each key column").positional();
  form.words("keys", "FILE", erase.keys_file.paths, "A file of keys to erase").shape = Shape::value;
  form.add("where", "COL=VALUE", erase.where, "Erase every key that ever had this value");
  add_input_options(form, erase.keys_file);
  // A job's shared keys describe its batches, and must never choose what is erased.
  for (Option& option : std::span(form.options()).subspan(shared)) option.in_section_only();
  scans(form, erase.table);
}

void describe(Form& form, Compact& compact) {
  add_table_argument(form, compact.table);
  add_dry_run(form, compact.dry_run);
  scans(form, compact.table);
}

void describe(Form& form, Vacuum& vacuum) {
  add_table_argument(form, vacuum.table);
  form.add("retain", "AGE", vacuum.retain,
           "Keep the versions superseded within this time, such as 14d or 0s");
  add_dry_run(form, vacuum.dry_run);
}

void describe(Form& form, Generate& generate) {
  form.add("kind", "users|delta|snapshot|history|logs|orders|details|provinces", generate.kind,
           "What to make")
      .positional()
      .required();
  form.add("users", "N", generate.users, "Users in the first load; by default 100000");
  form.add("day", "N", generate.day, "Days after the first load, which is on 2020-06-14");
  form.add("changed", "SHARE", generate.changed, "The share of users in a day's delta; by default 0.01");
  form.add("records", "N", generate.records, "Log records, or orders; by default 100000");
  form.add("days", "N", generate.days, "The days that they spread over, from --day on; by default 1");
  form.add("seed", "N", generate.seed, "Another seed gives other rows");
  add_output_options(form, generate.output);
  add_open_end(form, generate.open_end);
  form.work_bytes = [&generate] {
    constexpr double kRowBytes = 125;
    const bool counts_records =
        generate.kind == "logs" || generate.kind == "orders" || generate.kind == "details";
    const double rows = static_cast<double>(counts_records ? generate.records : generate.users) *
                        (generate.kind == "delta" ? generate.changed : 1);
    return static_cast<int64_t>(std::min(rows * kRowBytes, 0x1p62));
  };
}

}  // namespace

std::span<const Entry> catalogue() {
  static const std::vector<Entry> entries = {
      {"init", "Create a table from its first batch", "users users.csv --key id --date 2020-06-14", Init{}},
      {"merge", "Add a batch to a table", "users delta.csv --date 2020-06-15 --stats", Merge{}},
      {"rewrite", "Make a new flat table from a flat table and a batch",
       "old.h5 delta.csv --key id --date 2020-06-15 -o new.h5", Rewrite{}},
      {"import", "Create a table from a flat table", "users dim_user_zip/ --key id", Import{}},
      {"export", "Write a table's rows", "users --as-of 2020-06-14 -o users.parquet", Export{}},
      {"history", "Show one key's rows, oldest first", "users 42", History{}},
      {"info", "Show a table's schema, settings and sizes", "users", Info{}},
      {"log", "Show a table's versions and batches, and the dates that have none", "users", Log{}},
      {"check", "Verify checksums and chain rules", "old.parquet --key id", Check{}},
      {"rollback", "Commit a version without the batches after a date", "users --to 2020-06-14", Rollback{}},
      {"restore", "Commit a version equal to an older one", "users 7", Restore{}},
      {"alter", "Change a table's schema", "users --type 'balance:decimal(12,2)'", Alter{}},
      {"erase", "Remove keys from every kept version, for good", "users 42", Erase{}},
      {"compact", "Fold a table's segments into one", "users", Compact{}},
      {"vacuum", "Delete versions that were superseded long ago", "users --retain 7d", Vacuum{}},
      {"enrich", "Join each fact to the state that was true on its day",
       "sales.csv --with users --on user_id --at sold_at -o out.parquet", Enrich{}},
      {"dau", "Add app logs to the daily active users", "visits logs/ --job jobs/dau.toml", Dau{}},
      {"orders", "Add orders and details to the order wide table",
       "sales --orders o.csv --details d.csv --job jobs/order_wide.toml", Orders{}},
      {"generate", "Make seeded data, for trying and timing", "delta --users 1000000 --day 1 -o delta.csv",
       Generate{}},
  };
  return entries;
}

void describe_command(Form& form, Command& command) {
  std::visit([&](auto& fields) { describe(form, fields); }, command);
}

}  // namespace zipper::cli
