#include "commands/ingest/in_place.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/ingest/observer.hpp"

namespace zipper {
namespace {

/// Consecutive rows within one stripe.
struct Stretch {
  HashRange hashes;
  Origin first;
  Origin end;
};

/// Cuts this rank's share into stretches of at most `most_rows`. Nothing once the hashes fall.
std::optional<std::vector<Stretch>> survey_share(Input& input, const Stripes& stripes, size_t most_rows) {
  std::vector<Stretch> stretches;
  while (const std::optional<InputRows> rows = input.next()) {
    const Column column = hash_keys(rows->values);
    const std::span<const Hash> hashes = column.values<Hash>();
    if (!std::ranges::is_sorted(hashes)) return std::nullopt;
    const Origin origin = rows->origin.values<Origin>()[0];
    for (auto begin = hashes.begin(); begin != hashes.end();) {
      const auto limit = begin + std::min<ptrdiff_t>(most_rows, hashes.end() - begin);
      const auto end = std::upper_bound(begin, limit, stripes.stripe_of(*begin).last);
      stretches.push_back(
          {{*begin, end[-1]}, origin + (begin - hashes.begin()), origin + (end - hashes.begin())});
      begin = end;
    }
  }
  return stretches;
}

/// Collective. The stretches of the whole file, if it is in order.
std::optional<std::vector<Stretch>> survey(Cluster& cluster, Input& input, const Stripes& stripes,
                                           size_t most_rows) {
  const std::optional<std::vector<Stretch>> own = survey_share(input, stripes, most_rows);
  if (cluster.any(!own)) return std::nullopt;
  std::vector<Stretch> all;
  for (const std::string& bytes :
       cluster.all_gather({reinterpret_cast<const char*>(own->data()), own->size() * sizeof(Stretch)})) {
    for (size_t at = 0; at < bytes.size(); at += sizeof(Stretch))
      std::memcpy(&all.emplace_back(), &bytes[at], sizeof(Stretch));
  }
  const auto falls = [](const Stretch& a, const Stretch& b) { return a.hashes.last > b.hashes.first; };
  if (std::ranges::adjacent_find(all, falls) != all.end()) return std::nullopt;
  return all;
}

/// What the run needs in order to turn the file's rows into observations.
struct Loader {
  Input& input;
  IngestPlan plan;
  Binding binding;
  Contents contents;
  Shape shape;
  std::vector<Stretch> stretches;

  Chunk operator()(size_t index) const {
    const Stretch& stretch = stretches[index];
    Observer observer(input, plan, binding, contents, nullptr);
    input.seek(stretch.first, stretch.end);
    std::vector<Chunk> chunks;
    while (observer.tally().rows < stretch.end - stretch.first)
      chunks.push_back(observer.observe(input.next().value(), shape));
    Chunk rows = concat(chunks);
    const std::span<const Hash> hashes = hashes_of(rows);
    if (!std::ranges::is_sorted(hashes) || hashes.front() != stretch.hashes.first ||
        hashes.back() != stretch.hashes.last) {
      fail(Exit::refused, "{} changed while it was being read", printable(input.name()));
    }
    return rows;
  }
};

}  // namespace

std::optional<Staged> stage_in_place(Cluster& cluster, Input& input, const IngestPlan& plan, Version& version,
                                     const StageLimits& limits) {
  // Each of these may leave rows out, which must be known before the first is written.
  const bool drops_rows = plan.flat == nullptr || plan.flat->half_open || !plan.input.rejects.empty() ||
                          (limits.erased != nullptr && limits.erased->size() > 0);
  if (drops_rows || !input.can_seek() || input.open_end().empty()) return std::nullopt;
  Version bound = version;
  const Binding binding = bind_columns(input, plan, bound);
  const Footprint footprint = estimate(cluster, input);
  const Stripes stripes = limits.stripes(footprint.bytes);

  std::vector<Wanted> key;
  for (const size_t column : key_columns(bound.contents))
    key.push_back(binding.wanted[binding.sources[column].value()]);
  input.start(key);
  const std::optional<std::vector<Stretch>> stretches =
      survey(cluster, input, stripes, cluster.chunk_bytes() / 4 / footprint.row_bytes + 1);
  if (!stretches) return std::nullopt;

  if (plan.settings.open_end.empty()) bound.contents.settings.open_end = input.open_end();
  version = std::move(bound);
  Staged staged{Shape(version.contents), stripes, {}, binding, 0, input.finish()};
  Loader loader{input, plan, binding, version.contents, staged.shape};
  std::vector<SortedRun::Block> blocks;
  for (const Stretch& stretch : *stretches) {
    staged.rows += stretch.end - stretch.first;
    if (stripes.owner_of(stretch.hashes.first) != cluster.rank()) continue;
    blocks.push_back({stretch.hashes, (stretch.end - stretch.first) * footprint.row_bytes});
    loader.stretches.push_back(stretch);
  }
  input.start(binding.wanted);
  staged.runs.emplace_back(std::move(blocks), std::move(loader));
  return staged;
}

}  // namespace zipper
