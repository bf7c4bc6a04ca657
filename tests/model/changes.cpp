// The commands of an episode that write.

#include <algorithm>
#include <format>

#include "model/episode.hpp"

namespace zipper::model {
namespace {

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Mismatch(otherwise);
}

std::string words_of(const BatchOptions& batch) {
  std::string words = " --date " + batch.date + (batch.id.empty() ? "" : " --batch " + batch.id);
  for (const auto& [given, flag] : {std::pair(batch.replace, " --replace"),
                                    {batch.snapshot, " --snapshot"},
                                    {batch.allow_deletes, " --allow-deletes"},
                                    {batch.backfill, " --backfill"},
                                    {batch.add_columns, " --add-columns"},
                                    {!batch.changed_on.empty(), " --changed-on at"}}) {
    if (given) words += flag;
  }
  for (const std::string& name : batch.missing_as_null) words += " --missing-as-null " + name;
  return words;
}

std::string words_of(const TableOptions& settings) {
  std::string words = " --delete-when op=D";
  for (const std::string& name : settings.key) words += " --key " + name;
  for (const auto& [name, type] : settings.types) words += std::format(" --type {}:{}", name, type);
  for (const std::string& name : settings.ignore.value_or(Names{})) words += " --ignore " + name;
  for (const std::string& name : settings.skip) words += " --skip " + name;
  if (settings.effective) words += " --effective at";
  if (settings.sequence) words += " --sequence n";
  return settings.timezone.empty() ? words : words + " --timezone " + settings.timezone;
}

/// Moves the number column on to its next type, and returns false if some value does not fit.
bool retype_number(NaiveTable& table) {
  const std::map<std::string, std::string> next = {
      {"string", "int32"}, {"int32", "decimal(6,1)"}, {"decimal(6,1)", "int64"}, {"int64", "string"}};
  table.number_type = next.at(table.number_type);
  bool fits = true;
  for (const auto& [key, cells] : table.all_cells()) {
    std::string& value = (*cells)[kNumber];
    fits = fits && value != "many";
    if (!value.empty()) value = value.substr(0, 1) + (table.number_type == "decimal(6,1)" ? ".0" : "");
  }
  return fits;
}

bool shows(const std::vector<FlatRow>& rows, Role role, const std::string& value) {
  return std::ranges::any_of(rows, [&](const FlatRow& row) { return row.cells[role] == value; });
}

}  // namespace

bool Episode::judge(const std::string& operation, const Reply& reply, const Verdict& verdict, bool counted) {
  if (!verdict.remedies.empty()) {
    const auto named = std::ranges::find_if(verdict.remedies, [&](const std::string& remedy) {
      return reply.error && std::string_view(reply.error->what()).find(remedy) != std::string_view::npos;
    });
    require(named != verdict.remedies.end(), "expected a refusal naming " + verdict.remedies[0]);
    require(reply.error->code() == Exit::refused, "expected the exit code of a refusal");
    ++tally_["refusal naming " + *named];
    return false;
  }
  require(!reply.error, "the last command should have succeeded");
  ++tally_[verdict.replay ? "replay" : operation];
  if (!counted || verdict.replay) return true;
  for (const auto& [name, count] : verdict.counts) {
    const int64_t found = reply.numbers.contains(name) ? reply.numbers.at(name) : -1;
    require(found == count, std::format("{} keys are counted as {}, not {}", found, name, count));
  }
  return true;
}

void Episode::record(const Reply& reply, const NaiveTable& next) {
  const int64_t last = reply.numbers.at("version");
  const int64_t own =
      reply.numbers.contains("committed_version") ? reply.numbers.at("committed_version") : last;
  for (int64_t number = newest_number() + 1; number <= last; ++number) {
    versions_.emplace(number, number < own ? newest() : next);
  }
  // A command that committed nothing must have had nothing to change.
  versions_.at(last) = next;
  compare_version(last);
}

void Episode::create() {
  NaiveTable table = source_.empty_table();
  const TableOptions settings = source_.settings(table);
  if (source_.one_in(3)) {
    table.imported = source_.flat_rows(table);
    const InputOptions old = subject_.input("old.csv", source_.csv(table, table.imported));
    ++tally_["import"];
    return record(subject_.run("import" + words_of(settings), Import{table_, old, {}, settings}), table);
  }
  Offer offer = source_.offer(table, erased_);
  offer.batch.has = table.original;
  offer.missing_as_null.reset();
  offer.replace = false;
  const Init command{table_, subject_.input("input.csv", source_.csv(table, offer.batch)), settings,
                     options_of(table, offer)};
  const Reply reply = subject_.attempt("init" + words_of(settings) + words_of(command.batch), command);
  if (judge("init", reply, table.merge(offer, erased_), false)) record(reply, table);
}

void Episode::merge() {
  NaiveTable next = newest();
  const Offer offer = source_.offer(next, erased_);
  const Merge command{.table = table_,
                      .input = subject_.input("input.csv", source_.csv(next, offer.batch)),
                      .batch = options_of(next, offer),
                      .stats = source_.one_in(2),
                      .dry_run = source_.one_in(12)};
  const std::string flags = command.dry_run ? " --dry-run" : command.stats ? " --stats" : "";
  const Reply reply = subject_.attempt("merge" + words_of(command.batch) + flags, command);
  const bool replaces = std::ranges::count(next.batches, offer.batch.id, &Batch::id) > 0;
  const Verdict verdict = next.merge(offer, erased_);
  const char* operation = replaces ? "replacement" : offer.batch.snapshot ? "snapshot" : "delta";
  if (!judge(operation, reply, verdict, !flags.empty())) return compare_version(newest_number());
  const bool commits = !verdict.replay && !command.dry_run;
  require(reply.numbers.contains("committed_version") == commits,
          commits ? "no commit" : "a needless commit");
  record(reply, NaiveTable(commits ? next : newest()));
}

void Episode::rewrite() {
  NaiveTable flat = newest();
  flat.imported = flat.rows(erased_);
  flat.original = flat.columns();
  flat.batches.clear();
  Offer offer = source_.offer(flat, {});
  offer.replace = false;
  const Rewrite command{.old = subject_.input("old.csv", source_.csv(flat, flat.imported)),
                        .input = subject_.input("input.csv", source_.csv(flat, offer.batch)),
                        .settings = source_.settings(flat),
                        .batch = options_of(flat, offer),
                        .output = subject_.output()};
  const Reply reply =
      subject_.attempt("rewrite" + words_of(command.settings) + words_of(command.batch), command);
  if (!judge("rewrite", reply, flat.merge(offer, {}), true)) return;
  require_same_rows(subject_.written(), source_.csv(flat, flat.rows({})));
}

void Episode::alter() {
  NaiveTable next = newest();
  Alter command{.table = table_};
  std::string words;
  bool fits = true;
  const int choice = source_.below(6);
  const Role victim = source_.pick<Role>({kNumber, kExtra, kExtra});
  if (choice == 0 && next.columns()[victim]) {
    command.drop = {next.names[victim]};
    words = "--drop " + next.names[victim];
    next.drop(victim);
  } else if (choice == 1 && source_.has_integer_id()) {
    next.id_type = source_.pick<std::string>({"int32", "int64", "string"});
    command.types = {{"id", next.id_type}};
    words = "--type id:" + next.id_type;
  } else if (choice > 2 && next.columns()[kNumber]) {
    fits = retype_number(next);
    command.types = {{"w", next.number_type}};
    words = "--type w:" + next.number_type;
  } else {
    next.names[kText] = next.names[kText] == "v" ? "label" : "v";
    command.rename = {{newest().names[kText], next.names[kText]}};
    words = std::format("--rename {}:{}", newest().names[kText], next.names[kText]);
  }
  // Whether a value that no row shows is stored depends on how batches are kept.
  if (!fits && !shows(newest().rows(erased_), kNumber, "many")) return ask_history();
  const Reply reply = subject_.attempt("alter " + words, command);
  if (judge("alter", reply, {.remedies = fits ? Names{} : Names{"many"}}, false)) record(reply, next);
}

void Episode::erase() {
  // By value only where it makes no difference whether values that no current row shows count.
  Keys ever, shown;
  for (auto& [number, table] : versions_) {
    for (const auto& [key, cells] : table.all_cells()) {
      if ((*cells)[kOther] == "e" && !erased_.contains(key)) ever.insert(key);
    }
  }
  for (const FlatRow& row : newest().rows(erased_)) {
    if (row.cells[kOther] == "e") shown.insert(row.key);
  }
  const bool by_value = !shown.empty() && shown == ever;
  const Key key = source_.key();
  const Reply reply = by_value ? subject_.run("erase --where y=e", Erase{.table = table_, .where = "y=e"})
                               : subject_.run("erase " + key, Erase{table_, split(key, ',')});
  erased_.merge(by_value ? shown : Keys{key});
  ++tally_["erase"];
  record(reply, NaiveTable(newest()));
  compare_all_versions();
}

void Episode::rollback() {
  NaiveTable next = newest();
  const int day = source_.day();
  const Reply reply = subject_.attempt("rollback --to " + date_of(day), Rollback{table_, date_of(day)});
  std::erase_if(next.batches, [&](const Batch& batch) { return batch.date > day; });
  const Names remedies = day < next.import_date() ? Names{"import"} : Names{};
  if (judge("rollback", reply, {.remedies = remedies}, false)) record(reply, next);
}

void Episode::restore() {
  const int64_t number = kept_version();
  record(subject_.run(std::format("restore {}", number), Restore{table_, number}),
         NaiveTable(versions_.at(number)));
  ++tally_["restore"];
}

void Episode::tidy() {
  if (!source_.one_in(3)) {
    ++tally_["compact"];
    return record(subject_.run("compact", Compact{table_}), NaiveTable(newest()));
  }
  compare_all_versions();
  const int64_t before = newest_number();
  const int64_t oldest = versions_.begin()->first;
  record(subject_.run("vacuum --retain 0s", Vacuum{table_, "0s"}), NaiveTable(newest()));
  versions_.erase(versions_.begin(), std::prev(versions_.end()));
  ++tally_["vacuum"];
  if (oldest == before) return;
  const Reply reply = subject_.attempt(std::format("restore {}", oldest), Restore{table_, oldest});
  require(reply.error && reply.error->code() != Exit::damaged, "an expired version must be refused");
}

}  // namespace zipper::model
