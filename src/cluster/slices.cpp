#include "cluster/slices.hpp"

namespace zipper {
namespace {

Chunk read_range(Slicer& slicer, HashRange range, std::span<const Type> types) {
  std::vector<Chunk> slices;
  slicer.for_each(range, [&](const Chunk& slice, double) { slices.push_back(slice); });
  return slices.empty() ? Chunk::nulls(types, 0) : concat(slices);
}

/// `visit(range, report)` walks one stripe, and calls `report(slice, done)` as it goes.
template <class Visit>
void for_each_stripe(Cluster& cluster, const Stripes& stripes, const std::function<void()>& end_round,
                     Visit visit) {
  for (int64_t round = 0; round < stripes.rounds(); ++round) {
    const auto report = [&](const Chunk& slice, double done) {
      cluster.meter().rows_owned += std::ssize(slice);
      cluster.meter().progress((static_cast<double>(round) + done) / static_cast<double>(stripes.rounds()),
                               std::ssize(slice));
    };
    if (const std::optional<HashRange> stripe = stripes.range(cluster.rank(), round)) visit(*stripe, report);
    end_round();
  }
}

}  // namespace

int64_t slice_bytes(const Cluster& cluster, size_t runs) {
  constexpr int64_t kBytesPerRun = 16 << 10;
  const int64_t least_bytes = std::min<int64_t>(cluster.chunk_bytes() / 4, 2 << 20);
  return std::clamp<int64_t>(runs * kBytesPerRun, least_bytes, cluster.chunk_bytes() * 2);
}

void for_each_slice(Cluster& cluster, const Stripes& stripes, std::vector<SortedRun> runs,
                    const std::function<void(const Chunk&)>& visit, const std::function<void()>& end_round) {
  const int64_t bytes = slice_bytes(cluster, runs.size());
  Slicer slicer(std::move(runs), bytes);
  for_each_stripe(cluster, stripes, end_round, [&](HashRange stripe, auto report) {
    slicer.for_each(stripe, [&](const Chunk& slice, double done) {
      visit(slice);
      report(slice, done);
    });
  });
}

void for_each_pair(Cluster& cluster, const Stripes& stripes, Runs left, Runs right, bool left_leads,
                   const std::function<void(const Chunk&, const Chunk&)>& visit,
                   const std::function<void()>& end_round) {
  const int64_t bytes = slice_bytes(cluster, left.runs.size() + right.runs.size());
  const Hash width = UINT64_MAX / ((left.bytes + right.bytes) / bytes + 1);
  Slicer lefts(std::move(left.runs), INT64_MAX);
  Slicer rights(std::move(right.runs), INT64_MAX);
  for_each_stripe(cluster, stripes, end_round, [&](HashRange stripe, auto report) {
    for (Hash first = stripe.first;; first += width + 1) {
      const HashRange range{first, first + std::min(width, stripe.last - first)};
      const Chunk rows = read_range(lefts, range, left.types);
      if (!left_leads || !rows.empty()) visit(rows, read_range(rights, range, right.types));
      report(rows, width_of({stripe.first, range.last}) / width_of(stripe));
      if (range.last == stripe.last) return;
    }
  });
}

}  // namespace zipper
