#include "formats/input/rejects.hpp"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "cluster/message.hpp"
#include "formats/input/field_index.hpp"
#include "formats/input/text_window.hpp"
#include "formats/staging.hpp"

namespace zipper {
namespace {

constexpr int64_t kDefaultMaxRejects = 1000;
constexpr size_t kStepBytes = 256 << 10;

/// Walks once through a file to rising places, counting lines.
class LineWalker {
 public:
  explicit LineWalker(const InputFile& file) : layout_(*file.layout) {
    if (!is_typed(layout_.format)) window_.emplace(file.path, layout_.coding, 0, file.end);
  }

  /// Moves to the start of the line that holds `place`, and returns its number; of a typed file, the row's.
  int64_t move_to(int64_t place) {
    if (!window_) return place + 1;
    for (size_t bytes = kStepBytes;;) {
      window_->fill(bytes);
      const std::string_view before = window_->text().substr(0, place - window_->place());
      const bool arrived = window_->is_last() || std::ssize(before) == place - window_->place();
      const size_t passed = before.rfind(layout_.dialect.newline) + 1;
      line_ += std::ranges::count(before, layout_.dialect.newline);
      window_->drop(passed);
      if (arrived) return line_;
      if (passed == 0) bytes *= 2;
    }
  }

  /// The record that starts at this line.
  std::string_view record() {
    if (!window_) return {};
    for (size_t bytes = 256;; bytes *= 2) {
      window_->fill(bytes);
      window_->end_line(layout_.dialect.newline);
      const std::string_view text = window_->text().substr(0, bytes);
      index_.scan(text, layout_.dialect);
      if (index_.records() > 0) return index_.record(0);
      if (text.size() < bytes) return trim(text);
    }
  }

 private:
  const Layout& layout_;
  std::optional<TextWindow> window_;
  FieldIndex index_;
  int64_t line_ = 1;
};

/// With an apostrophe before what a spreadsheet would run as a formula.
std::string csv_field(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return text.empty() ? "" : field + '"';
}

}  // namespace

std::string locate_origin(const Catalog& catalog, Origin origin) {
  const InputFile& file = catalog.files().at(file_of(origin));
  return std::format("{}, {} {}", printable(file.path), is_typed(file.layout->format) ? "row" : "line",
                     LineWalker(file).move_to(place_of(origin)));
}

int64_t Rejects::limit() const { return settings_.options.max_rejects.value_or(kDefaultMaxRejects); }

std::string Rejects::describe(const Flaw& flaw) const {
  return std::format("{}{}{}: {}", locate_origin(catalog_, flaw.origin),
                     flaw.column.empty() ? "" : ", column ", printable(flaw.column),
                     settings_.respell(flaw.problem));
}

void Rejects::refuse_too_many(const Flaw& first) const {
  throw InputError(first.origin, std::format("more rows are bad than the {} that {} allows, such as {}",
                                             limit(), settings_.respell("--max-rejects"), describe(first)));
}

void Rejects::add(const Flaw& flaw) {
  if (flaw.fatal || settings_.options.rejects.empty()) throw InputError(flaw.origin, describe(flaw));
  flaws_.try_emplace(flaw.origin, flaw);
  if (std::ssize(flaws_) > limit()) refuse_too_many(flaws_.begin()->second);
}

std::vector<Origin> Rejects::add_all(std::vector<Flaw> flaws) {
  std::ranges::stable_sort(flaws, {}, &Flaw::origin);
  std::vector<Origin> origins;
  for (const Flaw& flaw : flaws) {
    origins.push_back(flaw.origin);
    add(flaw);
  }
  return origins;
}

int64_t Rejects::finish(Cluster& cluster) {
  if (settings_.options.rejects.empty()) return 0;
  const int64_t count = cluster.sum(std::ssize(flaws_));
  if (count > limit() && !flaws_.empty()) refuse_too_many(flaws_.begin()->second);
  Packer out;
  for (const auto& [origin, flaw] : flaws_) out.number(origin).text(flaw.column).text(flaw.problem);
  std::vector<Flaw> all;
  for (const std::string& message : cluster.gather(out.bytes)) {
    for (Unpacker in{message}; !in.rest.empty();) all.push_back({in.number(), in.text(), in.text()});
  }
  std::ranges::stable_sort(all, {}, &Flaw::origin);
  save(cluster, all);
  return count;
}

void Rejects::save(Cluster& cluster, const std::vector<Flaw>& flaws) const {
  namespace fs = std::filesystem;
  const std::string& path = settings_.options.rejects;
  const auto on_root = [&](auto holds) { return cluster.any(cluster.is_root() && holds()); };
  std::error_code ignored;
  // A rename would destroy a pipe or a device.
  if (on_root([&] { return fs::is_other(path, ignored); }))
    return cluster.on_root([&] { write(path, "", flaws); });
  const bool appends = on_root([&] { return settings_.context.append_rejects && fs::exists(path, ignored); });
  if (appends && !cluster.any(!flaws.empty())) return;
  Staging staging(cluster, path);
  cluster.on_root([&] {
    write(staging.path(), appends ? File(path, O_RDONLY).read_all() : "", flaws);
    File(staging.path(), O_WRONLY).sync();
    staging.publish();
  });
}

void Rejects::write(const std::string& path, std::string_view earlier, const std::vector<Flaw>& flaws) const {
  std::ofstream out(path);
  out << (earlier.empty() ? "file,line,column,problem,record\n" : earlier);
  std::optional<LineWalker> walker;
  for (const Flaw& flaw : flaws) {
    const InputFile& file = catalog_.files()[file_of(flaw.origin)];
    if (!walker || file_of((&flaw - 1)->origin) != file_of(flaw.origin)) walker.emplace(file);
    const int64_t number = walker->move_to(place_of(flaw.origin));
    const std::string line =
        std::format("{},{},{},{},{}\n", csv_field(file.path), number, csv_field(flaw.column),
                    csv_field(settings_.respell(flaw.problem)), csv_field(walker->record()));
    // A watch that could not commit reads the same records again.
    if (earlier.rfind(line) == std::string_view::npos) out << line;
  }
  out.close();
  if (!out) fail_errno("write", settings_.options.rejects);
}

}  // namespace zipper
