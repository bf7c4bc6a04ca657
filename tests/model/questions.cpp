// The course of an episode, and the commands that only read.

#include <algorithm>
#include <format>
#include <tuple>

#include "model/episode.hpp"

namespace zipper::model {

Episode::Episode(Subject& subject, uint64_t seed, Tally& tally)
    : subject_(subject), source_(seed), tally_(tally), table_(subject.path("table")) {}

void Episode::play(int operations) {
  using Step = void (Episode::*)();
  const std::vector<std::pair<Step, int>> weights = {
      {&Episode::merge, 20},      {&Episode::rewrite, 2},    {&Episode::alter, 3},   {&Episode::erase, 1},
      {&Episode::tidy, 3},        {&Episode::rollback, 1},   {&Episode::restore, 2}, {&Episode::ask_slice, 2},
      {&Episode::ask_history, 1}, {&Episode::ask_changes, 2}};
  std::vector<Step> steps;
  for (const auto& [step, weight] : weights) steps.insert(steps.end(), weight, step);

  subject_.reset();
  for (int done = 0; done < operations; ++done) {
    subject_.squeeze(source_.one_in(3));
    (this->*(versions_.empty() ? &Episode::create : source_.pick(steps)))();
  }
  if (versions_.empty()) return;
  compare_all_versions();
  subject_.run("check", Check{.input = {.paths = {table_}}});
}

int64_t Episode::kept_version() {
  return std::next(versions_.begin(), source_.below(versions_.size()))->first;
}

void Episode::compare_version(int64_t number) {
  Export command{.table = table_, .output = subject_.output()};
  if (number != newest_number()) command.version = number;
  subject_.run(std::format("export --version {}", number), command);
  const NaiveTable& table = versions_.at(number);
  require_same_rows(subject_.written(), source_.csv(table, table.rows(erased_)));
  ++tally_["version compared"];
}

void Episode::compare_all_versions() {
  for (const auto& [number, table] : versions_) compare_version(number);
}

void Episode::ask_slice() {
  const int64_t number = kept_version();
  const int day = source_.one_in(4) ? kOpen : source_.day();
  subject_.run(std::format("export --version {} --as-of {}", number, date_of(day)),
               Export{.table = table_,
                      .as_of = day == kOpen ? "" : date_of(day),
                      .current = day == kOpen,
                      .version = number,
                      .output = subject_.output()});
  std::vector<FlatRow> rows = versions_.at(number).rows(erased_);
  std::erase_if(rows, [&](const FlatRow& row) { return row.start > day || row.end < day; });
  require_same_rows(subject_.written(), source_.csv(versions_.at(number), rows));
  ++tally_["slice"];
}

void Episode::ask_history() {
  const Key key = source_.key();
  subject_.run("history " + key,
               History{.table = table_, .keys = split(key, ','), .output = subject_.output()});
  std::vector<FlatRow> rows = newest().rows(erased_);
  std::erase_if(rows, [&](const FlatRow& row) { return row.key != key; });
  require_same_rows(subject_.written(), source_.csv(newest(), rows), true);
  ++tally_["history"];
}

void Episode::ask_changes() {
  const int64_t number = kept_version();
  const auto schema = [](const NaiveTable& table) {
    return std::tuple(table.columns(), table.names, table.number_type, table.id_type);
  };
  // The rules do not say which keys a change of schema affects.
  if (schema(versions_.at(number)) != schema(newest())) return ask_slice();

  std::map<Key, std::array<std::vector<FlatRow>, 2>> then_and_now;
  for (const FlatRow& row : versions_.at(number).rows(erased_)) then_and_now[row.key][0].push_back(row);
  for (const FlatRow& row : newest().rows(erased_)) then_and_now[row.key][1].push_back(row);
  std::string expected = "_deleted," + source_.csv(newest(), std::vector<FlatRow>{});
  for (const auto& [key, rows] : then_and_now) {
    if (rows[0] == rows[1]) continue;
    const Names lines = split(source_.csv(newest(), rows[1]), '\n');
    for (size_t line = 1; line + 1 < lines.size(); ++line) expected += "false," + lines[line] + "\n";
    if (rows[1].empty()) expected += "true," + key + std::string(newest().columns().count() + 2, ',') + "\n";
  }
  subject_.run(std::format("export --since-version {}", number),
               Export{.table = table_, .since_version = number, .output = subject_.output()});
  require_same_rows(subject_.written(), expected);
  ++tally_["changes"];
}

}  // namespace zipper::model
