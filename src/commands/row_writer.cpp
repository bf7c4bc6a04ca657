#include "commands/row_writer.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "formats/sorted_output.hpp"
#include "table/shape.hpp"

namespace zipper {
namespace {

bool is_sorted_output(const Cluster& cluster, const OutputOptions& options) {
  return options.sort || is_for_terminal(cluster, options);
}

std::optional<size_t> position_in(const std::vector<size_t>& columns, size_t column) {
  const auto found = std::ranges::find(columns, column);
  return found != columns.end() ? std::optional<size_t>(found - columns.begin()) : std::nullopt;
}

std::vector<size_t> choose(const Schema& all, const Names& names, size_t first_extra) {
  std::vector<size_t> chosen;
  for (const std::string& name : names) {
    const size_t column = require_field(all, name, "--columns");
    if (position_in(chosen, column)) fail(Exit::usage, "--columns names {} twice", quote(name));
    chosen.push_back(column);
  }
  for (size_t column = names.empty() ? 0 : first_extra; column < all.size(); ++column) {
    if (!position_in(chosen, column)) chosen.push_back(column);
  }
  return chosen;
}

}  // namespace

Schema zipper_schema(const Contents& contents) {
  Schema schema = contents.schema();
  schema.insert(schema.end(), {{std::string(kStartName), Kind::date}, {std::string(kEndName), Kind::date}});
  return schema;
}

Stripes stripes_for(const Cluster& cluster, const OutputOptions& options, int64_t bytes) {
  const bool rounds = needs_rounds(options) || is_sorted_output(cluster, options);
  return rounds ? Stripes::in_rounds(cluster, bytes) : Stripes::whole(cluster);
}

void work_beside(Cluster& cluster, const OutputOptions& options) {
  std::error_code ignored;
  std::string directory = parent_of(options.path);
  while (!std::filesystem::exists(directory, ignored) && directory != parent_of(directory))
    directory = parent_of(directory);
  cluster.work_in(options.path.empty() ? std::filesystem::temp_directory_path(ignored).string() : directory);
}

RowWriter::RowWriter(Cluster& cluster, const Contents& contents, const OutputOptions& options,
                     const Choices& choices)
    : cluster_(cluster), table_columns_(contents.columns.size()) {
  Schema all = zipper_schema(contents);
  all.insert(all.end(), choices.extra.begin(), choices.extra.end());
  chosen_ = choose(all, choices.columns, table_columns_ + 2);
  OutputLayout layout{
      .start_column = position_in(chosen_, table_columns_),
      .end_column = position_in(chosen_, table_columns_ + 1),
      .open_end = choices.open_end.empty() ? contents.settings.open_end : parse_open_end(choices.open_end),
      .expected_bytes = choices.expected_bytes};
  for (const size_t column : chosen_) layout.schema.push_back(all[column]);
  std::vector<size_t> order = key_columns(contents);
  if (choices.timeline) layout.timeline_key_columns = order;
  if (!is_sorted_output(cluster, options)) {
    output_ = Output::open(cluster, options, std::move(layout));
    return;
  }
  order.push_back(table_columns_);
  for (size_t& column : order) {
    if (!position_in(chosen_, column)) chosen_.push_back(column);
    column = *position_in(chosen_, column);
  }
  output_ = open_sorted(cluster, options, std::move(layout), std::move(order));
}

void RowWriter::append(const Chunk& observations, std::span<const State> states) {
  if (states.empty()) return;
  // Only the chosen columns are gathered.
  std::vector<size_t> gathered;
  for (const size_t column : chosen_) {
    if (column < table_columns_) gathered.push_back(kFirstValueColumn + column);
  }
  const Chunk some = rows_of(observations, gathered, states);
  Chunk rows;
  size_t next = 0;
  for (const size_t column : chosen_) {
    rows.columns.push_back(
        some[column < table_columns_ ? next++ : gathered.size() + column - table_columns_]);
  }
  rows_ += std::ssize(states);
  output_->append(rows);
}

void RowWriter::append(const Chunk& rows) {
  if (rows.empty()) return;
  rows_ += static_cast<int64_t>(rows.size());
  output_->append(rows.select(chosen_));
}

int64_t RowWriter::commit() {
  const int64_t rows = cluster_.sum(rows_);
  cluster_.meter().phase("commit");
  output_->commit();
  return rows;
}

}  // namespace zipper
