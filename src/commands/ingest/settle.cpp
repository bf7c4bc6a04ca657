#include "commands/ingest/settle.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/format.hpp"
#include "history/reduce.hpp"

namespace zipper {

void settle_batch(const Observations& observations, Events& events, const Shape& shape, const Input& input) {
  reduce(observations, events, input.is_change_log());
  const auto conflict = find_conflict(observations, events);
  if (!conflict) return;
  const auto [first, second] = *conflict;
  const Day day = day_of(observations.chunk[kInstantColumn].values<Instant>()[first]);
  throw InputError(
      observations.origin(second),
      std::format("{} has two different rows for {}: {} and {}; name a column that orders them with "
                  "--sequence COL, or remove one",
                  shape.key_text(observations.chunk, first), date_text(day),
                  input.locate(observations.origin(first)), input.locate(observations.origin(second))));
}

KeyCounts total(Cluster& cluster, const KeyCounts& own) {
  const std::vector<int64_t> sums =
      cluster.sum({own.fresh, own.changed, own.unchanged, own.deleted, own.only_ignored});
  return {sums[0], sums[1], sums[2], sums[3], sums[4]};
}

void report(const KeyCounts& counts, Outcome& outcome) {
  Names parts;
  for (const auto& [word, count] : {std::pair{"new", counts.fresh},
                                    {"changed", counts.changed},
                                    {"unchanged", counts.unchanged},
                                    {"deleted", counts.deleted}}) {
    outcome.facts[word] = count;
    parts.push_back(count_of(count, word, word));
  }
  outcome.message += ": " + join(parts);
}

void guard_snapshot(const KeyCounts& counts, int64_t rows, const Input& input) {
  const int64_t open = counts.changed + counts.unchanged + counts.deleted;
  if (rows > 0 && (counts.deleted <= 100 || counts.deleted * 100 <= open)) return;
  fail(Exit::refused,
       "the snapshot {} {} {} of the {} open before it; if it is complete, and not cut short, say "
       "--allow-deletes",
       printable(input.name()), rows == 0 ? "is empty, and would delete" : "lacks", counts.deleted,
       count_of(open, "key"));
}

void hint(const Cluster& cluster, const KeyCounts& counts, bool could_be_full_dump,
          const Settings& settings) {
  constexpr int64_t kLeastKeys = 50;
  const int64_t keys = counts.fresh + counts.changed + counts.unchanged;
  if (keys < kLeastKeys) return;
  if (could_be_full_dump && counts.unchanged * 2 > keys) {
    cluster.note(std::format(
        "this delta looks like a full dump: {} of its {} are unchanged, and all are stored. With "
        "--snapshot only changes take space and missing keys are deleted; --changed-on picks the day's rows",
        counts.unchanged, count_of(keys, "key")));
  }
  if (counts.only_ignored * 2 > keys) {
    cluster.note(
        std::format("{} of {} changed only in ignored columns ({}), and those rows take space all the same; "
                    "if the values are not needed, drop them with 'zipper alter --drop', or --skip them",
                    counts.only_ignored, count_of(keys, "key"), printable(join(settings.ignore))));
  }
}

}  // namespace zipper
