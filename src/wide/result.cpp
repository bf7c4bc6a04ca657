#include "wide/result.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/sorted_output.hpp"

namespace zipper {
namespace {

std::optional<size_t> position_in(const std::vector<size_t>& columns, std::optional<size_t> column) {
  const auto found = std::ranges::find(columns, column);
  return found != columns.end() ? std::optional<size_t>(found - columns.begin()) : std::nullopt;
}

}  // namespace

std::vector<size_t> choose_columns(const Schema& schema, const Names& names) {
  if (names.empty()) return columns_between(0, schema.size());
  std::vector<size_t> chosen;
  for (const std::string& name : names) {
    const size_t column = require_field(schema, name, "--columns");
    if (position_in(chosen, column)) fail(Exit::usage, "--columns names {} twice", quote(name));
    chosen.push_back(column);
  }
  return chosen;
}

int64_t write_rows(Cluster& cluster, const OutputOptions& options, const OutputLayout& layout,
                   std::vector<size_t> chosen, std::vector<size_t> order, const Source& source) {
  OutputLayout shown{.start_column = position_in(chosen, layout.start_column),
                     .end_column = position_in(chosen, layout.end_column),
                     .open_end = layout.open_end,
                     .expected_bytes = layout.expected_bytes};
  for (const size_t column : chosen) shown.schema.push_back(layout.schema[column]);

  const bool sorted = options.sort || is_for_terminal(cluster, options);
  std::unique_ptr<Output> output;
  if (sorted) {
    order.insert(order.end(), chosen.begin(), chosen.end());
    for (size_t& column : order) {
      if (!position_in(chosen, column)) chosen.push_back(column);
      column = *position_in(chosen, column);
    }
    output = open_sorted(cluster, options, std::move(shown), std::move(order));
  } else {
    output = Output::open(cluster, options, std::move(shown));
  }

  int64_t count = 0;
  const auto append = [&](const Chunk& rows) {
    count += std::ssize(rows);
    if (!rows.empty()) output->append(rows.select(chosen));
  };
  source({append, [&] { output->end_round(); }, sorted || needs_rounds(options)});
  count = cluster.sum(count);
  cluster.meter().phase("commit");
  output->commit();
  return count;
}

}  // namespace zipper
