#include "commands/ingest/stage.hpp"

#include "base/text.hpp"
#include "cluster/shuffle.hpp"
#include "commands/ingest/in_place.hpp"
#include "commands/ingest/inference.hpp"
#include "commands/ingest/observer.hpp"
#include "history/reduce.hpp"

namespace zipper {
namespace {

Footprint extrapolate(Cluster& cluster, const Input& input, const std::optional<InputRows>& first) {
  constexpr int64_t kOwnBytesPerRow = 28;
  const int64_t rows = first ? std::ssize(first->origin) : 0;
  const int64_t bytes = first ? static_cast<int64_t>(first->values.byte_size()) + rows * kOwnBytesPerRow : 0;
  const double done = input.progress();
  const std::vector<int64_t> sums =
      cluster.sum({static_cast<int64_t>(static_cast<double>(bytes) / (done > 0 ? done : 1)), bytes, rows});
  return {sums[0], sums[2] > 0 ? sums[1] / sums[2] : kOwnBytesPerRow};
}

/// The rows to send, by hash. Reducing here keeps a hot key off the network.
Rows rows_to_send(const Chunk& chunk, const Shape& shape, const IngestPlan& plan, bool change_log) {
  if (plan.flat != nullptr) return sort_by_hash(hashes_of(chunk));
  Groups groups = group_by_key(chunk, shape.roles.key);
  if (groups.size() == chunk.size()) return std::move(groups.order);
  const BatchOrder order = order_of({&plan.batch, 1});
  const Observations observations{chunk, shape.roles, order};
  Events events = observations.events(groups);
  reduce(observations, events, change_log);
  Rows rows(events.size());
  std::ranges::transform(events, rows.begin(), &Event::row);
  return rows;
}

void keep_open_end(Cluster& cluster, const Observer::Tally& tally, Settings& settings) {
  const Origin own = tally.open_end ? tally.open_end->first : INT64_MAX;
  const Origin first = cluster.min(own);
  std::string spelling;
  for (const std::string& seen :
       cluster.all_gather(tally.open_end && own == first ? tally.open_end->second : "")) {
    if (spelling.empty()) spelling = seen;
  }
  if (!spelling.empty()) settings.open_end = spelling;
}

/// One pass over the input. Nothing if it met a column or a value that changes the schema.
std::optional<Staged> try_stage(Cluster& cluster, Input& input, const IngestPlan& plan, Version& version,
                                const StageLimits& limits, Inference& inference) {
  const Binding binding = bind_columns(input, plan, version);
  Contents& contents = version.contents;
  inference.apply(binding, contents);
  input.start(binding.wanted);
  Observer observer(input, plan, binding, contents, limits.erased);
  std::optional<Shape> shape;
  std::optional<Shuffle> shuffle;
  for (;;) {
    const std::optional<InputRows> rows = input.next();
    if (input.found_more_columns()) return std::nullopt;
    const bool retyped =
        inference.update(cluster, binding, rows ? rows->values : Chunk(), input.rules(), contents);
    if (retyped && shuffle) return std::nullopt;
    if (!shuffle) {
      shape.emplace(contents, input.is_change_log());
      shuffle.emplace(cluster, limits.stripes(extrapolate(cluster, input, rows).bytes), limits.budget_share);
    }
    if (!cluster.any(rows.has_value())) break;
    const Chunk chunk = rows ? observer.observe(*rows, *shape) : Chunk();
    shuffle->add(chunk, chunk.empty() ? Rows() : rows_to_send(chunk, *shape, plan, input.is_change_log()));
    cluster.meter().progress(input.progress(), static_cast<int64_t>(chunk.size()));
  }

  const Observer::Tally& tally = observer.tally();
  if (plan.flat != nullptr && plan.settings.open_end.empty() && input.open_end().empty())
    keep_open_end(cluster, tally, contents.settings);
  const std::vector<int64_t> sums =
      cluster.sum({tally.rows, tally.other_days, tally.erased, tally.within_a_day});
  Staged staged{*shape, shuffle->stripes(), shuffle->finish(), binding, sums[0], input.finish()};
  staged.set_aside.insert({{"other_days", sums[1]}, {"erased", sums[2]}, {"within_a_day", sums[3]}});
  return staged;
}

}  // namespace

void Staged::report(Outcome& outcome) const { report_left_out(set_aside, outcome); }

std::unique_ptr<Input> open_input(Cluster& cluster, const IngestPlan& plan, const Contents& contents) {
  const Settings& settings = contents.settings;
  Names named = plan.options.changed_on;
  for (const Names& names : {settings.effective, settings.ignore})
    named.insert(named.end(), names.begin(), names.end());
  for (const auto& [name, type] : plan.settings.types) named.push_back(name);
  if (contents.columns.empty()) named.insert(named.end(), settings.skip.begin(), settings.skip.end());
  if (!settings.sequence.empty()) named.push_back(settings.sequence);
  if (plan.flat != nullptr) named.insert(named.end(), {plan.flat->start_column, plan.flat->end_column});
  return Input::open(cluster, plan.input,
                     {.table_columns = names_of(contents.schema()),
                      .key = contents.key.empty() ? plan.settings.key : Shape(contents).key_names,
                      .missing_as_null = plan.options.missing_as_null,
                      .timezone = contents.settings.timezone,
                      .option_prefix = plan.option_prefix,
                      .allow_rejects = plan.batch.kind != BatchKind::snapshot,
                      .named_columns = named});
}

Staged stage(Cluster& cluster, Input& input, const IngestPlan& plan, Version& version,
             const StageLimits& limits) {
  cluster.meter().phase("read");
  if (plan.flat != nullptr && plan.settings.open_end.empty() && !input.open_end().empty())
    version.contents.settings.open_end = input.open_end();
  if (std::optional<Staged> staged = stage_in_place(cluster, input, plan, version, limits))
    return std::move(*staged);
  Inference inference;
  for (;;) {
    Version bound = version;
    if (std::optional<Staged> staged = try_stage(cluster, input, plan, bound, limits, inference)) {
      version = std::move(bound);
      return std::move(*staged);
    }
  }
}

Footprint estimate(Cluster& cluster, Input& input, const Settings& settings) {
  std::vector<Wanted> readable;
  for (size_t column = 0; column < input.columns().size(); ++column) {
    const InputColumn& offered = input.columns()[column];
    if (offered.unreadable.empty() && !has_name(settings.skip, offered.name))
      readable.push_back({column, std::nullopt});
  }
  input.start(readable);
  return extrapolate(cluster, input, input.next());
}

}  // namespace zipper
