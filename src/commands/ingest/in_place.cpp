#include "commands/ingest/in_place.hpp"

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

/// Collective. The stretches that this rank owns, if the file is in order.
std::optional<std::vector<Stretch>> survey(Cluster& cluster, Input& input, const Stripes& stripes,
                                           size_t most_rows) {
  std::optional<std::vector<Stretch>> share = survey_share(input, stripes, most_rows);
  if (cluster.any(!share)) return std::nullopt;
  const auto owner = [&](const Stretch& stretch) { return stripes.owner_of(stretch.hashes.first); };
  std::ranges::stable_sort(*share, {}, owner);
  std::vector<int64_t> sizes(cluster.size());
  for (const Stretch& stretch : *share) sizes[owner(stretch)] += sizeof(Stretch);
  std::vector<Stretch> own;
  cluster.exchange({reinterpret_cast<const char*>(share->data()), share->size() * sizeof(Stretch)}, sizes,
                   cluster.chunk_bytes(), [&](const std::vector<Buffer>& messages) {
                     for (const Buffer& message : messages)
                       std::ranges::copy(message->span_as<Stretch>(), std::back_inserter(own));
                   });
  const auto falls = [](const Stretch& a, const Stretch& b) { return a.hashes.last > b.hashes.first; };
  if (cluster.any(std::ranges::adjacent_find(own, falls) != own.end())) return std::nullopt;
  return own;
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
  const Footprint footprint = estimate(cluster, input, bound.contents.settings);
  const Stripes stripes = limits.stripes(footprint.bytes);

  std::vector<Wanted> key;
  for (const size_t column : key_columns(bound.contents))
    key.push_back(binding.wanted[binding.sources[column].value()]);
  input.start(key);
  const std::optional<std::vector<Stretch>> stretches =
      survey(cluster, input, stripes, cluster.chunk_bytes() / 4 / footprint.row_bytes + 1);
  if (!stretches) return std::nullopt;

  version = std::move(bound);
  Staged staged{Shape(version.contents), stripes, {}, binding, 0, input.finish()};
  Loader loader{input, plan, binding, version.contents, staged.shape, *stretches};
  std::vector<SortedRun::Block> blocks;
  for (const Stretch& stretch : *stretches) {
    staged.rows += stretch.end - stretch.first;
    blocks.push_back({stretch.hashes, (stretch.end - stretch.first) * footprint.row_bytes});
  }
  staged.rows = cluster.sum(staged.rows);
  input.start(binding.wanted);
  staged.runs.emplace_back(std::move(blocks), std::move(loader));
  return staged;
}

}  // namespace zipper
