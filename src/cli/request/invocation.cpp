#include "cli/request/invocation.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper::cli {
namespace {

const Entry& find_entry(std::string_view name) {
  Names known;
  for (const Entry& entry : catalogue()) {
    if (entry.name == name) return entry;
    known.emplace_back(entry.name);
  }
  const std::string suggestion = suggest(name, known);
  fail(Exit::usage, "unknown command {}{}", quote(name),
       suggestion.empty() ? "; see zipper --help" : suggestion);
}

}  // namespace

Invocation::Invocation(std::string_view name) : entry(find_entry(name)), command(entry.blank) {
  describe_command(form, command);
  form.group("Running");
  form.add("ranks", "N", ranks, "Ranks to start; by default what the cores and the work justify").also("-n");
  form.size("memory", memory_bytes, "Working memory of each rank, such as 2G");
  form.add("scratch", "DIR", scratch, "Where to spill; by default beside the output");
  form.add("job", "FILE", job_file, "A TOML file that holds any of these options; flags win");
  form.flag("json", json, "Print a summary with phase times, peak memory and rank skew");
  form.flag("quiet", quiet, "Print no progress and no closing summary").also("-q");
}

void Invocation::fill(const Settings& settings) {
  for (const Option& option : form.options()) {
    const auto given = settings.find(option.name);
    if (given != settings.end()) option.assign(given->second);
    const bool is_missing = given == settings.end() || given->second.empty() ||
                            (option.shape != Shape::words && given->second[0].empty());
    if (option.is_required && is_missing) {
      fail(Exit::usage, "{0} needs {1}, as in: zipper {0} {2}", entry.name, option.label(), entry.example);
    }
  }
  constexpr int64_t kMostRanks = 1'000'000;
  if (ranks && (*ranks < 1 || *ranks > kMostRanks)) {
    fail(Exit::usage, "-n takes a number of ranks from 1 to {}, not {}", kMostRanks, *ranks);
  }
}

}  // namespace zipper::cli
