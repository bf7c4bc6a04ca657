#include "commands/wide/feed_state.hpp"

#include <thread>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "commands/row_writer.hpp"
#include "commands/wide/export_wide.hpp"
#include "store/directory.hpp"
#include "wide/intake/new_records.hpp"
#include "wide/intake/watched_files.hpp"
#include "wide/publish/http_client.hpp"
#include "wide/state/folding.hpp"
#include "wide/view/dimension.hpp"

namespace zipper {
namespace {

using Feeds = std::vector<std::optional<Feed>>;
using Seconds = std::chrono::duration<double>;

Seconds parse_interval(std::string_view text) {
  if (text.empty()) return Seconds(5);
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits = {
      {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"", 1}}};
  const auto [suffix, seconds] =
      *std::ranges::find_if(kUnits, [&](auto unit) { return text.ends_with(unit.first); });
  const double length = parse_float(trim(text.substr(0, text.size() - suffix.size()))).value_or(0) * seconds;
  if (!(length >= 0.001 && length <= 86'400)) {
    fail(Exit::usage, "--interval {} is not a time from 1ms to 24h; write it as 5s, 500ms or 1m",
         quote(text));
  }
  return Seconds(length);
}

class Feeder {
 public:
  Feeder(Cluster& cluster, const WideOptions& options, const WideJob& job, const Feeds& feeds)
      : cluster_(cluster), options_(options), table_(job), feeds_(feeds) {
    if (!options.retain.empty()) retain_seconds_ = parse_seconds_option(options.retain, "--retain");
    if (options.output.path == "-")
      fail(Exit::usage, "'zipper export' prints the rows; give -o a path or a URL");
    // A slip in these should show before the records are committed.
    if (is_url(options.output.path)) HttpClient{Destination(options.output.path)};
    if (has_output()) Dimension::open(cluster, table_, options.dimensions);
  }

  Outcome feed_once() {
    Outcome outcome = change_table(
        cluster_, options_.state, Transaction::Mode::create, options_.dry_run, [&](Transaction& transaction) {
          require_same_job(table_.job, transaction.base());
          NewRecords records(cluster_, table_, transaction.base(), feeds_, &transaction);
          return commit(transaction, records, nullptr);
        });
    if (has_output() && !options_.dry_run) {
      const Outcome written = write_output();
      outcome.message += "\n" + written.message;
      outcome.facts.update(written.facts);
    }
    return outcome;
  }

  [[noreturn]] void watch() {
    if (options_.dry_run) fail(Exit::usage, "--watch commits as it goes, and has no --dry-run");
    const auto interval =
        std::chrono::duration_cast<std::chrono::microseconds>(parse_interval(options_.interval));
    for (std::string last_failure;;) {
      const auto next_look = std::chrono::steady_clock::now() + interval;
      const std::optional<Error> error = cluster_.attempt([&] { look(); });
      // A file may be rotated away, or be half written, just as it is read. A fault that stays ends the
      // watch.
      const std::string failure = error ? error->what() : "";
      if (error && error->code() != Exit::busy && (error->code() == Exit::usage || failure == last_failure)) {
        throw Error(error->code(), failure);
      }
      if (error && error->code() == Exit::busy && failure != last_failure)
        cluster_.note("waiting for another writer");
      last_failure = failure;
      std::this_thread::sleep_until(next_look);
    }
  }

 private:
  bool has_output() const { return !options_.output.path.empty() || options_.output.sink; }

  Outcome write_output() const {
    const Export command{
        .table = options_.state, .output = options_.output, .dimensions = options_.dimensions};
    return export_wide(cluster_, command, load_version(cluster_, options_.state));
  }

  Outcome commit(Transaction& transaction, NewRecords& records, const WatchedFiles* watched) const {
    const Version& base = transaction.base();
    Version next = base;
    const bool changed = records.write(transaction, next);
    remember_job(table_.job,
                 watched != nullptr ? watched->save(transaction, next) : recent_marks_of(base.contents),
                 next.contents);
    next.ledger.retain_seconds = retain_seconds_.value_or(next.ledger.retain_seconds);

    Outcome outcome;
    Names read;
    for (size_t side = 0; side < table_.sides.size(); ++side) {
      read.push_back(count_of(records.read_records()[side], table_.sides[side].noun));
      outcome.facts[table_.sides[side].noun + "s"] = records.read_records()[side];
    }
    outcome.facts["stored_rows"] = records.stored_records();
    outcome.message =
        std::format("read {}, and {}", join(read, " and "),
                    changed ? "stored " + count_of(records.stored_records(), "row") : "nothing changed");
    report_left_out(records.left_out(), outcome);

    if (changed || watched != nullptr || next.contents.state != base.contents.state ||
        next.ledger.retain_seconds != base.ledger.retain_seconds) {
      cluster_.meter().phase("commit");
      transaction.commit(std::move(next), "add " + join(read, " and "));
    }
    if (records.erases()) transaction.sweep_all();
    compact_state_if_due(transaction);
    return outcome;
  }

  /// Reads what is new without the lock, and commits it. Returns whether there was anything.
  bool feed_news() {
    const Version base = load_newest(cluster_, options_.state);
    require_same_job(table_.job, base);
    WatchedFiles watched(cluster_, base);
    Feeds news(feeds_.size());
    for (size_t side = 0; side < feeds_.size(); ++side) {
      if (!feeds_[side]) continue;
      std::vector<FileRange> ranges = watched.news(side, feeds_[side]->options);
      if (!ranges.empty()) news[side] = {feeds_[side]->options, std::move(ranges), /*append_rejects=*/true};
    }
    if (base.number > 0 && std::ranges::none_of(news, &std::optional<Feed>::has_value)) return false;

    work_beside(cluster_, {.path = options_.state + "/"});
    NewRecords records(cluster_, table_, base, news);
    const auto erased_of = [](const Version& version) {
      return version.ledger.erased.value_or(Segment()).file;
    };
    cluster_.note(change_table(cluster_, options_.state, Transaction::Mode::create, false,
                               [&](Transaction& transaction) {
                                 const Version& now = transaction.base();
                                 if (now.contents.state != base.contents.state ||
                                     erased_of(now) != erased_of(base)) {
                                   fail(Exit::busy, "the state has changed since its files were read");
                                 }
                                 return commit(transaction, records, &watched);
                               })
                      .message);
    return true;
  }

  void look() {
    output_is_due_ |= feed_news();
    // A dimension may have changed too, which an index can tell at little cost.
    const bool publishes = is_url(options_.output.path);
    if (!has_output() || (!output_is_due_ && !publishes)) return;
    Outcome written;
    if (const std::optional<Error> error = cluster_.attempt([&] { written = write_output(); })) {
      if (!publishes || error->code() != Exit::system) throw Error(error->code(), error->what());
      return cluster_.note(std::format("warning: {}", error->what()));
    }
    if (output_is_due_ || written.facts["indexed"] != 0 || written.facts["deleted"] != 0)
      cluster_.note(written.message);
    output_is_due_ = false;
  }

  Cluster& cluster_;
  const WideOptions& options_;
  const WideTable table_;
  const Feeds& feeds_;
  std::optional<int64_t> retain_seconds_;
  bool output_is_due_ = true;
};

}  // namespace

WideJob remembered_job(Cluster& cluster, const WideOptions& options, std::string_view kind) {
  const Version version = load_newest(cluster, options.state);
  WideJob job{.kind = std::string(kind)};
  if (version.contents.kind == kind) job = job_of(version.contents);
  require_same_job(job, version);
  if (!options.timezone.empty()) job.timezone = options.timezone;
  return job;
}

Outcome feed_state(Cluster& cluster, const WideOptions& options, const WideJob& job, const Feeds& feeds) {
  Feeder feeder(cluster, options, job, feeds);
  if (options.watch) feeder.watch();
  return feeder.feed_once();
}

}  // namespace zipper
