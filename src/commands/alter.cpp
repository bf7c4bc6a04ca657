#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "commands/ingest/binding.hpp"
#include "table/retype.hpp"
#include "table/scan.hpp"

namespace zipper {
namespace {

// Each change passes over what is already so, which makes a rerun succeed, and otherwise says what it did.

void rename(Contents& contents, const std::string& from, std::string_view to, Names& done) {
  require_plain(to, "--rename");
  to = trim(to);
  const Schema schema = contents.schema();
  if (!find_field(schema, from) && find_field(schema, to)) return;
  TableColumn& column = contents.columns[require_field(schema, from, "--rename")];
  if (column.name == to) return;
  Settings& settings = contents.settings;
  const bool marks_deletes = !settings.delete_when.empty() &&
                             same_name(parse_condition(settings.delete_when, "--delete-when").first, to);
  if (!same_name(from, to) && (find_field(schema, to) || has_name(settings.skip, to) || marks_deletes ||
                               same_name(to, kStartName) || same_name(to, kEndName))) {
    fail(Exit::refused, "the name {} is taken by a stored, skipped or date column; choose another",
         quote(to));
  }
  const auto is_old = [&](const std::string& name) { return same_name(name, from); };
  std::ranges::replace_if(settings.effective, is_old, std::string(to));
  std::ranges::replace_if(settings.ignore, is_old, std::string(to));
  if (is_old(settings.sequence)) settings.sequence = to;
  done.push_back(std::format("rename {} to {}", printable(column.name), to));
  column.name = to;
}

void drop(Contents& contents, const std::string& name, Names& done) {
  Settings& settings = contents.settings;
  if (has_name(settings.skip, name)) return;
  const auto column = contents.columns.begin() + require_field(contents.schema(), name, "--drop");
  if (contents.is_key(*column))
    fail(Exit::refused, "{} is part of the key, and cannot be dropped", quote(name));
  const auto is_it = [&](const std::string& other) { return same_name(other, name); };
  std::erase_if(settings.ignore, is_it);
  std::erase_if(settings.effective, is_it);
  if (is_it(settings.sequence)) settings.sequence.clear();
  settings.skip.push_back(column->name);
  done.push_back("drop " + printable(column->name));
  contents.columns.erase(column);
}

bool change_type(Contents& contents, const std::string& name, Type type, Names& done) {
  TableColumn& column = contents.columns[require_field(contents.schema(), name, "--type")];
  if (std::exchange(column.type, type) == type) return false;
  if (contents.is_key(column)) require_key_type(column);
  done.push_back(std::format("make {} {}", printable(column.name), type_name(type)));
  return true;
}

}  // namespace

Outcome run(Cluster& cluster, const Alter& command) {
  if (command.types.empty() && command.rename.empty() && command.drop.empty()) {
    fail(Exit::usage, "say what to alter: --type COL:TYPE, --rename OLD:NEW or --drop COL");
  }
  return change_table(cluster, command.table, Transaction::Mode::change, command.dry_run,
                      [&](Transaction& transaction) {
                        Version next = transaction.base();
                        require_history(next);
                        Names done;
                        for (const std::string& name : command.drop) drop(next.contents, name, done);
                        for (const auto& [from, to] : command.rename) rename(next.contents, from, to, done);
                        bool retyped = false;
                        for (auto [name, type] : command.types) {
                          for (const auto& [from, to] : command.rename) {
                            if (same_name(name, from)) name = to;
                          }
                          retyped = change_type(next.contents, name, parse_type(type), done) || retyped;
                        }
                        if (done.empty()) return Outcome{"the table is already so, and nothing changed"};
                        if (retyped) retype(transaction, next);
                        transaction.commit(next, join(done));
                        return Outcome{"altered the table: " + join(done)};
                      });
}

}  // namespace zipper
