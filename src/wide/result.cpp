#include "wide/result.hpp"

namespace zipper {

int64_t write_rows(Cluster& cluster, const OutputOptions& options, const OutputLayout& layout,
                   std::vector<size_t> chosen, std::vector<size_t> order, const Source& source) {
  order.insert(order.end(), chosen.begin(), chosen.end());
  const auto [output, columns] = open_chosen(cluster, options, layout, std::move(chosen), std::move(order));
  int64_t count = 0;
  const auto append = [&](const Chunk& rows) {
    count += std::ssize(rows);
    if (!rows.empty()) output->append(rows.select(columns));
  };
  source({append, [&] { output->end_round(); }, is_sorted_output(cluster, options) || needs_rounds(options)});
  count = cluster.sum(count);
  cluster.meter().phase("commit");
  output->commit();
  return count;
}

}  // namespace zipper
