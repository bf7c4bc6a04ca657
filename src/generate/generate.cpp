#include "generate/generate.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/output/plan.hpp"
#include "generate/traffic.hpp"
#include "generate/users.hpp"

namespace zipper {
namespace {

constexpr int64_t kMostUsers = 1'000'000'000'000;
constexpr int64_t kMostDays = 36'500;

Recipe recipe_for(const Generate& options) {
  if (options.users < 1 || options.users > kMostUsers)
    fail(Exit::usage, "--users goes from 1 to {}", kMostUsers);
  if (options.day.value_or(0) < 0 || options.day > kMostDays)
    fail(Exit::usage, "--day goes from 0 to {}", kMostDays);
  if (options.records < 1 || options.records > kMostUsers)
    fail(Exit::usage, "--records goes from 1 to {}", kMostUsers);
  if (options.days < 1 || options.days > kMostDays) fail(Exit::usage, "--days goes from 1 to {}", kMostDays);
  if (!(options.changed >= 0 && options.changed <= 1)) {
    fail(Exit::usage, "--changed is a share from 0 to 1, such as 0.01 for 1%");
  }
  if (options.output.sort) fail(Exit::usage, "generate has no --sort: each kind has its own order");

  const std::map<std::string, Recipe (*)(const Generate&)> kinds = {
      {"users", user_snapshot},  {"snapshot", user_snapshot}, {"delta", user_delta},
      {"history", user_history}, {"logs", app_logs},          {"orders", order_rows},
      {"details", detail_rows},  {"provinces", province_rows}};
  if (const auto found = kinds.find(options.kind); found != kinds.end()) return found->second(options);
  Names known;
  for (const auto& [name, recipe] : kinds) known.push_back(name);
  fail(Exit::usage, "generate makes one of {}, not {}{}", join(known), quote(options.kind),
       suggest(options.kind, known));
}

/// Hive text has no header and no quotes, so it writes one column as bare lines.
OutputOptions as_lines(OutputOptions output) {
  if (OutputPlan(output, {}).format != OutputFormat::jsonl &&
      (!output.format.empty() || !(is_standard_output(output) || is_parts_directory(output)))) {
    fail(Exit::usage, "logs are nested JSON; end the name with .jsonl");
  }
  output.format = "hive";
  return output;
}

}  // namespace

int64_t write_generated(Cluster& cluster, const Generate& options) {
  constexpr int64_t kItemsPerChunk = 1 << 14;
  constexpr int64_t kItemsPerRound = 1 << 17;
  Recipe recipe = recipe_for(options);
  if (recipe.makes_lines) recipe.layout.extension = "jsonl";
  const auto output =
      Output::open(cluster, recipe.makes_lines ? as_lines(options.output) : options.output, recipe.layout);
  cluster.meter().phase("generate");
  int64_t rows = 0;
  for (int64_t round = 0; round < recipe.items; round += kItemsPerRound * cluster.size()) {
    const int64_t first = round + kItemsPerRound * cluster.rank();
    const int64_t last = std::min(first + kItemsPerRound, recipe.items);
    for (int64_t begin = first; begin < last; begin += kItemsPerChunk) {
      const Chunk chunk = recipe.make(begin, std::min(begin + kItemsPerChunk, last));
      output->append(chunk);
      rows += std::ssize(chunk);
      cluster.meter().progress(static_cast<double>(round) / static_cast<double>(recipe.items),
                               std::ssize(chunk));
    }
    output->end_round();
  }
  output->commit();
  return cluster.sum(rows);
}

}  // namespace zipper
