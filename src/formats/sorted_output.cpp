#include "formats/sorted_output.hpp"

#include <numeric>

#include "cluster/shuffle.hpp"
#include "cluster/slices.hpp"
#include "column/compare.hpp"
#include "column/wire.hpp"

namespace zipper {
namespace {

Rows sorted_rows(const Chunk& rows, std::span<const size_t> by) {
  Rows order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto less = [&](Row a, Row b) { return compare(rows, a, rows, b, by) < 0; };
  if (by.empty() || !rows[by[0]].type().is_integer() || rows[by[0]].may_have_nulls()) {
    std::ranges::stable_sort(order, less);
    return order;
  }
  visit_width(rows[by[0]].type(), [&]<class T>(T) {
    const std::span<const T> first = rows[by[0]].values<T>();
    std::ranges::stable_sort(
        order, [&](Row a, Row b) { return first[a] != first[b] ? first[a] < first[b] : less(a, b); });
  });
  return order;
}

/// A sample sort. Each row's bucket between two sampled rows stands in for its hash, so the shuffle does the
/// rest.
class SortedOutput : public Output {
 public:
  SortedOutput(Cluster& cluster, const OutputOptions& options, OutputLayout layout, std::vector<size_t> by)
      : cluster_(cluster),
        by_(std::move(by)),
        shown_columns_(layout.schema.size()),
        buckets_(layout.expected_bytes / (cluster.chunk_bytes() / 16) + cluster.size()),
        shuffle_(cluster,
                 needs_rounds(options) ? Stripes::in_rounds(cluster, layout.expected_bytes)
                                       : Stripes::whole(cluster),
                 kBudgetShare),
        output_(Output::open(cluster, options, std::move(layout))) {}

  void append(const Chunk& rows) override {
    if (!rows.empty()) round_.push_back(rows);
  }

  void end_round() override {
    Chunk rows = round_.empty() ? Chunk() : concat(std::exchange(round_, {}));
    if (splitters_.empty()) choose_splitters(rows);
    if (!rows.empty()) rows.columns.insert(rows.columns.begin(), buckets_of(rows.select(by_)));
    shuffle_.add(rows);
  }

  void commit() override {
    end_round();
    cluster_.meter().phase("sort");
    const auto write = [&](Chunk slice) {
      slice.columns.erase(slice.columns.begin());
      const Rows order = sorted_rows(slice, by_);
      slice.columns.resize(shown_columns_);
      output_->append(take(slice, order));
    };
    for_each_slice(cluster_, shuffle_.stripes(), shuffle_.finish(), write, [&] { output_->end_round(); });
    output_->commit();
  }

 private:
  static constexpr double kBudgetShare = 0.3;  // A rewrite holds its own rows too.

  void choose_splitters(const Chunk& rows) {
    const size_t step = rows.size() / (buckets_ / cluster_.size() + 1) + 1;
    ByteSink own;
    if (!rows.empty()) {
      serialize(take(rows.select(by_), rows_where(rows.size(), [&](Row row) { return row % step == 0; })),
                own);
    }
    std::vector<Chunk> samples;
    for (const std::string& bytes : cluster_.all_gather(own.view())) {
      if (!bytes.empty()) samples.push_back(deserialize(copy_to_buffer(bytes)));
    }
    if (samples.empty()) return;
    const Chunk all = concat(samples);
    splitters_ = take(all, sorted_rows(all, columns_between(0, by_.size())));
  }

  Column buckets_of(const Chunk& keys) const {
    const std::vector<size_t> columns = columns_between(0, by_.size());
    const Hash width = UINT64_MAX / (splitters_.size() + 1);
    std::vector<Hash> hashes(keys.size());
    for (size_t row = 0; row < keys.size(); ++row) {
      size_t below = 0;
      for (size_t above = splitters_.size(); below < above;) {
        const size_t middle = (below + above) / 2;
        compare(splitters_, middle, keys, row, columns) <= 0 ? below = middle + 1 : above = middle;
      }
      hashes[row] = below * width;
    }
    return Column::of(Kind::int64, hashes);
  }

  Cluster& cluster_;
  std::vector<size_t> by_;
  size_t shown_columns_;
  size_t buckets_;
  Shuffle shuffle_;
  std::unique_ptr<Output> output_;
  std::vector<Chunk> round_;
  Chunk splitters_;
};

}  // namespace

std::unique_ptr<Output> open_sorted(Cluster& cluster, const OutputOptions& options, OutputLayout layout,
                                    std::vector<size_t> by) {
  return std::make_unique<SortedOutput>(cluster, options, std::move(layout), std::move(by));
}

}  // namespace zipper
