#include "commands/row_writer.hpp"

#include <filesystem>

#include "base/file.hpp"
#include "commands/arguments.hpp"
#include "formats/chosen_output.hpp"
#include "table/shape.hpp"

namespace zipper {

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
  std::vector<size_t> chosen = choose_columns(all, choices.columns);
  for (size_t extra = table_columns_ + 2; extra < all.size(); ++extra) {
    if (std::ranges::count(chosen, extra) == 0) chosen.push_back(extra);
  }
  std::vector<size_t> order = key_columns(contents);
  OutputLayout layout{
      .schema = all,
      .start_column = table_columns_,
      .end_column = table_columns_ + 1,
      .open_end = choices.open_end.empty() ? contents.settings.open_end : parse_open_end(choices.open_end),
      .expected_bytes = choices.expected_bytes};
  if (choices.timeline) layout.timeline_key_columns = order;
  order.push_back(table_columns_);
  ChosenOutput opened = open_chosen(cluster, options, layout, std::move(chosen), std::move(order));
  output_ = std::move(opened.output);
  chosen_ = std::move(opened.columns);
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
