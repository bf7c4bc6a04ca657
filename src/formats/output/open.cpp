#include <fcntl.h>

#include <filesystem>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/arrow.hpp"
#include "formats/output/writers.hpp"
#include "formats/staging.hpp"

namespace zipper {
namespace {

/// One file that all ranks write.
class SingleFile final : public Output {
 public:
  SingleFile(Cluster& cluster, const std::string& path, const OutputPlan& plan)
      : cluster_(cluster), staging_(cluster, path) {
    cluster.on_root([&] { file_.emplace(staging_.path(), O_WRONLY | O_CREAT | O_EXCL); });
    if (!cluster.is_root()) file_.emplace(staging_.path(), O_WRONLY);
    writer_ = write_file(cluster, *file_, plan);
  }

  void append(const Chunk& rows) override { writer_->append(rows); }
  void end_round() override { writer_->end_round(); }
  void commit() override {
    writer_->commit();
    cluster_.agree();  // So that the sync covers the writes of every rank.
    file_->sync();
    file_->close();
    cluster_.on_root([&] { staging_.publish(); });
  }

 private:
  Cluster& cluster_;
  Staging staging_;
  std::optional<File> file_;
  OutputPointer writer_;
};

class Sink final : public Output {
 public:
  Sink(Cluster& cluster, const OutputOptions& options, const Schema& schema)
      : cluster_(cluster), sink_(options.sink), schema_(to_arrow(schema)) {}

  void append(const Chunk& rows) override {
    if (!rows.empty()) sink_(to_arrow(schema_, rows));
  }
  void end_round() override { cluster_.agree(); }
  void commit() override { cluster_.agree(); }

 private:
  Cluster& cluster_;
  decltype(OutputOptions::sink) sink_;
  std::shared_ptr<arrow::Schema> schema_;
};

/// A pipe or a device, which a rename would destroy.
bool is_special_file(Cluster& cluster, const std::string& path) {
  std::error_code ignored;
  return cluster.any(cluster.is_root() && std::filesystem::is_other(path, ignored));
}

}  // namespace

OutputPointer write_file(Cluster& cluster, File& file, const OutputPlan& plan) {
  return with_spelled_dates(plan, [&](const OutputPlan& spelled) {
    switch (plan.format) {
      case OutputFormat::h5:
        return write_flat_hdf5(cluster, file, spelled);
      case OutputFormat::parquet:
        return write_parquet(cluster, file, spelled);
      case OutputFormat::orc:
        return write_orc(cluster, file, spelled);
      default:
        return write_text(cluster, file, spelled);
    }
  });
}

std::unique_ptr<Output> Output::open(Cluster& cluster, const OutputOptions& options, OutputLayout layout) {
  if (is_url(options.path)) {
    fail(Exit::usage, "only the state of 'zipper dau' or 'zipper orders' goes to a URL; give -o a path");
  }
  OutputPlan plan(options, std::move(layout));
  if (options.sink) {
    if (!options.path.empty()) fail(Exit::usage, "an output takes a path or a sink, not both");
    plan.format = OutputFormat::parquet;  // Typed, so dates stay dates.
    return with_spelled_dates(plan, [&](const OutputPlan& spelled) {
      return std::make_unique<Sink>(cluster, options, spelled.layout.schema);
    });
  }
  if (is_parts_directory(options)) return write_parts(cluster, options, plan);
  if (is_for_terminal(cluster, options)) return write_terminal(cluster, plan);
  if (!is_standard_output(options) && !is_special_file(cluster, options.path)) {
    return std::make_unique<SingleFile>(cluster, options.path, plan);
  }
  if (!plan.is_text())
    fail(Exit::usage, "{} output needs a regular file; name one with -o", plan.format_name());
  return with_spelled_dates(plan, [&](const OutputPlan& spelled) {
    return write_stream(cluster, is_standard_output(options) ? "" : options.path, spelled);
  });
}

bool is_url(const std::string& path) {
  const std::string scheme = fold_name(path.substr(0, path.find("://")));
  return path.find("://") != std::string::npos && (scheme == "http" || scheme == "https");
}

bool needs_rounds(const OutputOptions& options) { return !options.sink && !is_parts_directory(options); }

bool is_for_terminal(const Cluster& cluster, const OutputOptions& options) {
  return cluster.environment().terminal && is_standard_output(options) && options.format.empty() &&
         options.delimiter.empty();
}

}  // namespace zipper
