#include "formats/output/partitions.hpp"

#include <numeric>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/format.hpp"
#include "column/gather.hpp"
#include "column/wire.hpp"
#include "formats/hive.hpp"

namespace zipper {
namespace {

constexpr size_t kMaxPartitions = 100'000;
constexpr size_t kMaxNameBytes = 255;

/// Hive's own escapes, and more: what is left means nothing to a path, a glob or a shell.
std::string escape(std::string_view text) {
  std::string out;
  for (const unsigned char c : text) {
    const bool is_safe = c >= 0x80 || std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    out += is_safe ? std::string(1, static_cast<char>(c)) : std::format("%{:02X}", c);
  }
  return out;
}

void drop_column(OutputLayout& layout, size_t column) {
  layout.schema.erase(layout.schema.begin() + static_cast<ptrdiff_t>(column));
  for (std::optional<size_t>* date : {&layout.start_column, &layout.end_column}) {
    if (*date == column) date->reset();
    if (*date > column) --**date;
  }
}

}  // namespace

Partitions::Partitions(Cluster& cluster, std::string_view option, const OutputPlan& plan)
    : cluster_(cluster), plan_(plan), file_plan_(plan), kept_columns_(plan.layout.schema.size()) {
  const Schema& schema = plan.layout.schema;
  const size_t equals = option.find('=');
  name_ = trim(option.substr(0, equals));
  column_ = require_field(schema, option.substr(equals + 1), "--partition-by");
  if (name_.empty() || name_[0] == '_' || name_[0] == '.') {
    fail(Exit::usage,
         "--partition-by takes NAME=COLUMN, and readers pass over a NAME that starts with _ or .");
  }
  std::iota(kept_columns_.begin(), kept_columns_.end(), 0);
  const std::optional<size_t> namesake = find_field(schema, name_);
  if (!namesake) return;
  if (namesake != column_ || schema.size() == 1) {
    fail(Exit::usage,
         "--partition-by cannot use the name {}, which a column of the files has; choose another",
         quote(name_));
  }
  std::erase(kept_columns_, column_);
  drop_column(file_plan_.layout, column_);
}

std::string Partitions::directory_of(const Column& column, size_t row) const {
  if (column.is_null(row)) return escape(name_) + "=" + std::string(kNullPartition);
  const OutputLayout& layout = plan_.layout;
  const bool is_open = column_ == layout.end_column && column.values<Day>()[row] == kOpenDay;
  const std::string value = is_open && layout.open_end != "null" ? layout.open_end : to_text(column, row);
  std::string directory =
      escape(name_) + "=" + (value == kNullPartition ? "%5F" + value.substr(1) : escape(value));
  if (directory.ends_with(".tmp")) directory.replace(directory.size() - 4, 1, "%2E");  // Readers skip *.tmp.
  if (directory.size() > kMaxNameBytes) {
    refuse_value(plan_, column_, value, "is too long for a directory's name; partition by another column");
  }
  return directory;
}

uint32_t Partitions::partition_of(const Column& column, size_t row) {
  std::string value(column.raw(row, 1));
  value += column.is_null(row) ? '0' : '1';
  const auto [entry, is_new] = by_value_.try_emplace(std::move(value), partitions_.size());
  if (!is_new) return entry->second;
  if (partitions_.size() == kMaxPartitions) {
    fail(Exit::refused, "--partition-by would make more than {}; choose a column with fewer values than {}",
         count_of(kMaxPartitions, "directory", "directories"), quote(plan_.layout.schema[column_].name));
  }
  partitions_.push_back({directory_of(column, row)});
  return entry->second;
}

void Partitions::add(const Chunk& rows) {
  for (size_t row = 0; row < rows.size(); ++row) held_partitions_.push_back(partition_of(rows[column_], row));
  held_.push_back(rows.select(kept_columns_));
  held_bytes_ += static_cast<int64_t>(rows.byte_size());
  if (held_bytes_ > cluster_.chunk_bytes() * 3) spill();
}

std::pair<Chunk, Rows> Partitions::sort_held() {
  Rows starts(partitions_.size() + 2);
  if (held_.empty()) return {{}, starts};
  for (const uint32_t partition : held_partitions_) ++starts[partition + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Rows order(held_partitions_.size());
  for (Row row = 0; row < order.size(); ++row) order[starts[held_partitions_[row] + 1]++] = row;
  held_partitions_.clear();
  held_bytes_ = 0;
  const Chunk rows = concat(std::exchange(held_, {}));
  return {take(rows, order), std::move(starts)};
}

void Partitions::spill() {
  const auto [rows, starts] = sort_held();
  ByteSink bytes;
  std::vector<std::pair<size_t, Scratch::Place>> pieces;
  for (size_t i = 0; i < partitions_.size(); ++i) {
    if (starts[i] == starts[i + 1]) continue;
    const int64_t begin = std::ssize(bytes);
    serialize(rows.slice(starts[i], starts[i + 1] - starts[i]), bytes);
    pieces.push_back({i, {begin, std::ssize(bytes) - begin}});
  }
  const int64_t offset = scratch_.put(bytes.view());
  for (const auto& [i, place] : pieces)
    partitions_[i].spilled.push_back({offset + place.offset, place.bytes});
}

void Partitions::drain(const std::function<void(const std::string&, const Chunk&)>& visit) {
  const auto [rows, starts] = sort_held();
  // Values that are spelled alike, such as two NaNs, share a directory.
  Rows by_name(partitions_.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::stable_sort(by_name, {},
                           [&](Row i) -> const std::string& { return partitions_[i].directory; });
  for (const Row i : by_name) {
    for (const Scratch::Place place : std::exchange(partitions_[i].spilled, {}))
      visit(partitions_[i].directory, deserialize(scratch_.get(place)));
    if (starts[i] < starts[i + 1])
      visit(partitions_[i].directory, rows.slice(starts[i], starts[i + 1] - starts[i]));
  }
  scratch_.clear();
}

}  // namespace zipper
