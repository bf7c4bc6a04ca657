#include "formats/chosen_output.hpp"

#include <numeric>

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
  std::vector<size_t> chosen(names.empty() ? schema.size() : 0);
  std::iota(chosen.begin(), chosen.end(), 0);
  for (const std::string& name : names) {
    const size_t column = require_field(schema, name, "--columns");
    if (position_in(chosen, column)) fail(Exit::usage, "--columns names {} twice", quote(name));
    chosen.push_back(column);
  }
  return chosen;
}

bool is_sorted_output(const Cluster& cluster, const OutputOptions& options) {
  return options.sort || is_for_terminal(cluster, options);
}

ChosenOutput open_chosen(Cluster& cluster, const OutputOptions& options, const OutputLayout& layout,
                         std::vector<size_t> chosen, std::vector<size_t> order) {
  OutputLayout shown = layout;
  shown.start_column = position_in(chosen, layout.start_column);
  shown.end_column = position_in(chosen, layout.end_column);
  shown.schema.clear();
  for (const size_t column : chosen) shown.schema.push_back(layout.schema[column]);
  if (!is_sorted_output(cluster, options))
    return {Output::open(cluster, options, std::move(shown)), std::move(chosen)};
  for (size_t& column : order) {
    if (!position_in(chosen, column)) chosen.push_back(column);
    column = *position_in(chosen, column);
  }
  return {open_sorted(cluster, options, std::move(shown), std::move(order)), std::move(chosen)};
}

}  // namespace zipper
