#include "formats/input.hpp"

#include <algorithm>
#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/gather.hpp"
#include "formats/input/change_log.hpp"
#include "formats/input/rejects.hpp"
#include "formats/input/text_reader.hpp"
#include "formats/input/typed_share.hpp"

namespace zipper {
namespace {

InputRows without(InputRows rows, const std::vector<Origin>& dropped) {
  if (dropped.empty()) return rows;
  const std::span<const Origin> origins = rows.origin.values<Origin>();
  const Rows kept =
      rows_where(origins.size(), [&](Row row) { return !std::ranges::binary_search(dropped, origins[row]); });
  rows.values = take(rows.values, kept);
  for (Column* column : {&rows.origin, &rows.event_time, &rows.position, &rows.operation}) {
    if (column->size() > 0) *column = take(*column, kept);
  }
  return rows;
}

/// One rank's reading of its share.
class Pass {
 public:
  Pass(const Cluster& cluster, const Catalog& catalog, const InputSettings& settings,
       const std::vector<Wanted>& wanted)
      : rejects(catalog, settings),
        catalog_(catalog),
        settings_(settings),
        chunk_bytes_(cluster.chunk_bytes() / 2),
        selection_(catalog, wanted),
        shares_(catalog.shares(cluster)),
        text_(catalog, settings, selection_, chunk_bytes_, findings) {
    for (const FileShare& share : shares_) total_bytes_ += share.end - share.begin;
  }

  std::optional<InputRows> next() {
    while (std::optional<InputRows> rows = read()) {
      InputRows good = without(std::move(*rows), dropped_);
      std::erase_if(dropped_, [&](Origin origin) { return origin <= last_origin_; });
      if (good.origin.size() > 0) return good;
    }
    return std::nullopt;
  }

  void seek(Origin first, Origin end) {
    const InputFile& file = catalog_.files()[0];
    if (!typed_) open({0, file.begin, file.end}, false);
    opened_ = shares_.size();
    typed_->seek(first, end);
  }

  double progress() const {
    auto passed = static_cast<double>(opened_bytes_);
    if (typed_ || text_.is_open()) {
      const auto size = static_cast<double>(shares_[opened_ - 1].end - shares_[opened_ - 1].begin);
      passed += (typed_ ? typed_->progress() * size : static_cast<double>(text_.passed_bytes())) - size;
    }
    return total_bytes_ > 0 ? passed / static_cast<double>(total_bytes_) : 1;
  }

  JsonFindings findings;
  Rejects rejects;

 private:
  std::optional<InputRows> read() {
    std::optional<InputRows> rows;
    while (!rows) {
      const bool is_text_next =
          opened_ < shares_.size() && !is_typed(catalog_.files()[shares_[opened_].file].layout->format);
      if (typed_) {
        rows = typed_->next();
        if (!rows) typed_.reset();
      } else if (text_.is_full() || (!text_.is_empty() && !text_.is_open() && !is_text_next)) {
        rows = text_.take_chunk();
      } else if (text_.is_open()) {
        text_.read_piece(flaws_);
      } else if (opened_ < shares_.size()) {
        open(shares_[opened_++], is_text_next);
      } else {
        return std::nullopt;
      }
      settle_flaws();
    }
    if (rows->origin.size() > 0) last_origin_ = rows->origin.values<Origin>().back();
    return rows;
  }

  void open(FileShare share, bool is_text) {
    opened_bytes_ += share.end - share.begin;
    if (is_text) {
      text_.open(share);
    } else {
      typed_.emplace(catalog_, settings_, selection_, share, chunk_bytes_, flaws_);
    }
  }

  void settle_flaws() {
    if (flaws_.empty()) return;
    const std::vector<Origin> origins = rejects.add_all(std::exchange(flaws_, {}));
    std::ranges::inplace_merge(dropped_, dropped_.insert(dropped_.end(), origins.begin(), origins.end()));
  }

  const Catalog& catalog_;
  const InputSettings& settings_;
  const int64_t chunk_bytes_;
  const Selection selection_;
  const std::vector<FileShare> shares_;
  TextReader text_;
  std::optional<TypedShare> typed_;
  size_t opened_ = 0;
  int64_t opened_bytes_ = 0;
  int64_t total_bytes_ = 0;
  std::vector<Flaw> flaws_;
  std::vector<Origin> dropped_;  // Rising.
  Origin last_origin_ = 0;
};

class FileInput final : public Input {
 public:
  FileInput(Cluster& cluster, const InputOptions& options, InputContext context)
      : cluster_(cluster), settings_(options, std::move(context)), catalog_(cluster, settings_) {
    if (!options.rejects.empty()) cluster.on_root([&] { protect_inputs(); });
    if (catalog_.has_json() && settings_.context.json_paths.empty() && lacks_expected_columns())
      find_all_columns();
    start({});
  }

  const std::vector<InputColumn>& columns() const override { return catalog_.columns(); }
  bool is_change_log() const override { return catalog_.is_change_log(); }
  const ValueRules& rules() const override { return settings_.rules; }
  std::string name() const override { return catalog_.files()[0].path; }
  std::string open_end() const override { return catalog_.files()[0].layout->open_end; }

  void start(std::vector<Wanted> wanted) override { pass_.emplace(cluster_, catalog_, settings_, wanted); }
  std::optional<InputRows> next() override {
    std::optional<InputRows> rows = pass_->next();
    if (!rows || !columns().empty()) return rows;
    const Origin origin = rows->origin.values<Origin>()[0];
    throw InputError(origin, locate(origin) + ": no record has any member; give the records their columns");
  }
  bool can_seek() const override {
    return catalog_.files().size() == 1 && catalog_.files()[0].layout->format == InputFormat::h5;
  }
  void seek(Origin first, Origin end) override { pass_->seek(first, end); }
  double progress() const override { return pass_->progress(); }

  bool found_more_columns() override {
    agree_on_source();
    const auto is_known = [&](const InputColumn& column) { return catalog_.has_column(column.name); };
    if (!catalog_.has_json() || !cluster_.any(!std::ranges::all_of(pass_->findings.columns, is_known)))
      return false;
    find_all_columns();
    return true;
  }

  void refuse(Origin origin, size_t column, std::optional<std::string_view> value,
              const std::string& problem) override {
    pass_->rejects.add(bad_value(origin, columns().at(column).name, value, problem));
  }
  std::string locate(Origin origin) const override { return locate_origin(catalog_, origin); }

  std::map<std::string, int64_t> finish() override {
    std::map<std::string, int64_t> counts;
    if (is_change_log()) counts = count_log_lines();
    if (!settings_.options.rejects.empty()) counts["rejected"] = pass_->rejects.finish(cluster_);
    return counts;
  }

 private:
  void protect_inputs() const {
    std::error_code absent;
    for (const InputFile& file : catalog_.files()) {
      if (std::filesystem::equivalent(file.path, settings_.options.rejects, absent)) {
        fail(Exit::usage, "{} {} is one of the input files; put it elsewhere", settings_.respell("--rejects"),
             printable(file.path));
      }
    }
  }

  /// Reads to the end, so that the caller starts again only once, and the columns' order is that of the input
  /// whichever rank met one first.
  void find_all_columns() {
    start({});
    while (pass_->next()) {
    }
    agree_on_source();
    catalog_.add_columns(cluster_, pass_->findings.columns);
  }

  /// Writers of JSON leave out NULLs, and a mixed log may start with other tables.
  bool lacks_expected_columns() const {
    const InputContext& context = settings_.context;
    for (const Names* names : {&context.key, &context.table_columns, &context.named_columns}) {
      for (const std::string& name : *names) {
        if (!catalog_.has_column(name) && !has_name(context.missing_as_null, name)) return true;
      }
    }
    return std::ranges::all_of(columns(), &InputColumn::from_path);
  }

  /// The table that the log's rows belong to; empty if there are none.
  std::string agree_on_source() {
    std::string first;
    if (!is_change_log()) return first;
    for (const std::string& source : cluster_.all_gather(pass_->findings.source)) {
      if (first.empty()) first = source;
      if (!source.empty() && source != first) {
        fail(Exit::refused, "{}: {}", printable(name()), settings_.respell(mixed_log_problem(first, source)));
      }
    }
    return first;
  }

  std::map<std::string, int64_t> count_log_lines() {
    const Names names = {"ddl", "markers", "tombstones", "other_tables", "without_schema", "truncates"};
    std::vector<int64_t> sums;
    for (const std::string& name : names) sums.push_back(pass_->findings.counts[name]);
    sums = cluster_.sum(std::move(sums));
    std::map<std::string, int64_t> counts;
    for (size_t i = 0; i < names.size(); ++i) {
      if (sums[i] > 0) counts[names[i]] = sums[i];
    }
    if (agree_on_source().empty() && counts.contains("other_tables")) {
      cluster_.note(
          std::format("the log changes only tables other than {}", quote(settings_.options.source)));
    }
    if (counts.erase("truncates") > 0) {
      cluster_.note(
          "warning: the log holds a TRUNCATE, which names no rows and so closes none; merge a "
          "--snapshot of the source table to close them");
    }
    if (counts.erase("without_schema") > 0) {
      cluster_.note(
          "the Debezium messages carry no schema, so decimals, bytes and dates in text columns stay encoded; "
          "schemas.enable=true in the connector lets zipper decode them");
    }
    return counts;
  }

  Cluster& cluster_;
  const InputSettings settings_;
  Catalog catalog_;
  std::optional<Pass> pass_;
};

}  // namespace

Schema offered_columns(const Input& input) {
  Schema schema;
  for (const InputColumn& column : input.columns()) {
    schema.push_back({column.name, column.type.value_or(Kind::string)});
  }
  return schema;
}

std::unique_ptr<Input> Input::open(Cluster& cluster, const InputOptions& options, InputContext context) {
  return std::make_unique<FileInput>(cluster, options, std::move(context));
}

}  // namespace zipper
