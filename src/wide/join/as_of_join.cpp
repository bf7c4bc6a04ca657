#include "wide/join/as_of_join.hpp"

#include "cluster/gather_rows.hpp"
#include "cluster/shuffle.hpp"
#include "column/compare.hpp"
#include "column/convert.hpp"
#include "column/sort.hpp"

namespace zipper {
namespace {

// A fact on its way: the hash that places it, these, the key's columns, and its own.
constexpr size_t kIdentityColumn = 1;
constexpr size_t kDayColumn = 2;
constexpr size_t kKeyColumn = 3;

// A key is hot if it has a thousandth of the facts, and some thousands. The sample follows from the facts'
// identities alone, so the same keys are hot at any rank count.
constexpr uint64_t kFactsPerSample = 256;
constexpr size_t kLeastHotSamples = 8;
constexpr size_t kMostHotKeys = 1024;
constexpr int64_t kMostSamples = 256 * kMostHotKeys;

Hash spread(int64_t identity) { return mix(static_cast<uint64_t>(identity) ^ 0x5851f42d4c957f2d); }

Version with_only(Version table, const Names& columns, bool with_dates) {
  if (!with_dates) keep_only_columns(table.contents, columns);
  return table;
}

/// By hash, then identity.
Rows order_of_facts(const Chunk& facts) {
  const std::span<const Hash> hashes = hashes_of(facts);
  const std::span<const int64_t> identity = facts[kIdentityColumn].values<int64_t>();
  Rows order = sort_by_hash(hashes);
  for (size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    while (end < order.size() && hashes[order[end]] == hashes[order[begin]]) ++end;
    sort_few(std::span(order).subspan(begin, end - begin),
             [&](Row a, Row b) { return identity[a] < identity[b]; });
  }
  return order;
}

}  // namespace

AsOfJoin::AsOfJoin(Cluster& cluster, Version table, const Names& columns, bool with_dates)
    : cluster_(cluster),
      table_(with_only(std::move(table), columns, with_dates)),
      with_dates_(with_dates),
      spool_(cluster) {
  const Schema schema = table_.contents().schema();
  for (const std::string& name : columns)
    columns_.push_back(kFirstValueColumn + find_field(schema, name).value());
  for (const size_t column : key_columns(table_.contents())) key_types_.push_back(schema[column].type);
}

void AsOfJoin::add(const Chunk& facts, const Chunk& keys, std::vector<Day> days, const Column& identity) {
  Chunk converted;
  for (size_t part = 0; part < key_types_.size(); ++part) {
    const Column& key = converted.columns.emplace_back(
        convert(keys[part], key_types_[part], {}, [](Row, const std::string&) {}));
    for (size_t row = 0; key.may_have_nulls() && row < days.size(); ++row) {
      if (key.is_null(row)) days[row] = kNoDay;
    }
  }
  const Column key_hashes = hash_keys(converted);
  std::vector<Hash> hashes(key_hashes.values<Hash>().begin(), key_hashes.values<Hash>().end());
  const std::span<const int64_t> identities = identity.values<int64_t>();
  for (size_t row = 0; row < hashes.size(); ++row) {
    if (days[row] == kNoDay) {
      hashes[row] = spread(identities[row]);
      const auto is_blank = [&](const Column& key) { return key.is_null(row) || key.raw(row, 1).empty(); };
      counts_.keyless += std::ranges::any_of(keys.columns, is_blank) ? 1 : 0;
    } else if (spread(identities[row]) % kFactsPerSample == 0) {
      sample_.emplace_back(hashes[row], spread(identities[row]) / kFactsPerSample);
    }
  }
  Chunk rows{{Column::of(Kind::int64, hashes), identity, Column::of(Kind::date, days)}};
  append_columns(rows, converted);
  append_columns(rows, facts);
  counts_.facts += std::ssize(rows);
  spool_.append(rows);
}

void AsOfJoin::find_hot_keys() {
  const uint64_t one_in = cluster_.sum(std::ssize(sample_)) / kMostSamples + 1;
  std::vector<Hash> thinned;
  for (const auto& [hash, number] : std::exchange(sample_, {})) {
    if (number % one_in == 0) thinned.push_back(hash);
  }
  const std::vector<Type> one_hash{Kind::int64};
  const Chunk all = all_gather_rows(cluster_, one_hash, {{{Column::of(Kind::int64, thinned)}}});
  std::vector<Hash> sample(hashes_of(all).begin(), hashes_of(all).end());
  std::ranges::sort(sample);
  const size_t least = std::max(kLeastHotSamples, sample.size() / kMostHotKeys + 1);
  for (size_t at = 0; at + least <= sample.size(); ++at) {
    if (sample[at] == sample[at + least - 1] && (hot_.empty() || hot_.back() != sample[at])) {
      hot_.push_back(sample[at]);
    }
  }
  if (hot_.empty()) return;

  std::vector<Chunk> own;
  Slicer(table_.open(cluster_, blocks_holding(hot_)), cluster_.chunk_bytes())
      .for_each(*Stripes::whole(cluster_).range(cluster_.rank(), 0), [&](const Chunk& slice, double) {
        const Rows hot = rows_where(slice.size(), [&](Row row) { return is_hot(hashes_of(slice)[row]); });
        own.push_back(take(slice, hot));
      });
  hot_observations_ = all_gather_rows(cluster_, table_.shape().stored.types(), std::move(own));
}

Chunk AsOfJoin::spread_hot(Chunk facts) const {
  if (hot_.empty() || facts.empty()) return facts;
  std::vector<Hash> hashes(hashes_of(facts).begin(), hashes_of(facts).end());
  for (size_t row = 0; row < hashes.size(); ++row) {
    if (is_hot(hashes[row])) hashes[row] = spread(facts[kIdentityColumn].values<int64_t>()[row]);
  }
  facts.columns[0] = Column::of(Kind::int64, hashes);
  return facts;
}

/// For each fact of `order`, the index of its state.
Rows AsOfJoin::match(const Chunk& facts, std::span<const Row> order, const Chunk& observations,
                     std::span<const State> states) const {
  const Chunk keys = facts.select(columns_between(kKeyColumn, kKeyColumn + key_types_.size()));
  const Column key_hashes = hot_.empty() ? facts[0] : hash_keys(keys);
  const std::span<const Hash> placed = hashes_of(facts), hashes = key_hashes.values<Hash>();
  const std::span<const Day> days = facts[kDayColumn].values<Day>();
  const auto hash_of = [known = hashes_of(observations)](const State& state) { return known[state.row]; };
  const auto has_key = [&, exact = hash_is_exact(key_types_)](const State& state, Row row) {
    for (size_t part = 0; !exact && part < key_types_.size(); ++part) {
      if (compare(observations[table_.shape().roles.key[part]], state.row, keys[part], row) != 0)
        return false;
    }
    return true;
  };

  Rows matches(order.size(), kNoRow);
  auto begin = states.begin(), end = begin;  // The states of the last hash that was in its own place.
  for (size_t i = 0; i < order.size(); ++i) {
    const Row row = order[i];
    if (days[row] == kNoDay) continue;
    const Hash hash = hashes[row];
    if (hash == placed[row] && (begin == end || hash_of(*begin) != hash)) {
      for (begin = end; begin != states.end() && hash_of(*begin) < hash;) ++begin;
      for (end = begin; end != states.end() && hash_of(*end) == hash;) ++end;
    }
    std::span<const State> found(begin, end);
    if (hash != placed[row]) found = std::ranges::equal_range(states, hash, {}, hash_of);
    if (found.empty()) continue;
    if (found.front().key != found.back().key) {
      const auto own = std::ranges::find_if(found, [&](const State& state) { return has_key(state, row); });
      if (own == found.end()) continue;
      found = std::ranges::equal_range(found, own->key, {}, &State::key);
    }
    const auto state = std::ranges::lower_bound(found, days[row], {}, &State::end);
    if (state != found.end() && state->start <= days[row] && has_key(*state, row)) {
      matches[i] = &*state - states.data();
    }
  }
  return matches;
}

Chunk AsOfJoin::join(const Chunk& facts, const Chunk& slice) {
  Chunk observations = slice;
  if (!hot_.empty()) {
    const Rows cold = rows_where(slice.size(), [&](Row row) { return !is_hot(hashes_of(slice)[row]); });
    observations = concat(std::vector{take(slice, cold), hot_observations_});
  }
  const std::vector<State> states = observations.empty() ? std::vector<State>() : table_.states(observations);
  const Rows order = order_of_facts(facts);
  const Rows matches = match(facts, order, observations, states);
  counts_.unmatched += std::ranges::count(matches, kNoRow);

  Chunk rows =
      take(facts.select(columns_between(kKeyColumn + key_types_.size(), facts.columns.size())), order);
  Rows holders(matches.size());
  std::ranges::transform(matches, holders.begin(),
                         [&](Row at) { return at == kNoRow ? at : states[at].row; });
  if (!columns_.empty()) append_columns(rows, take_or_null(observations.select(columns_), holders));
  if (with_dates_) append_columns(rows, take_or_null(rows_of(observations, {}, states), matches));
  return rows;
}

AsOfJoin::Counts AsOfJoin::finish(const Sink& sink) {
  cluster_.meter().phase("exchange");
  find_hot_keys();
  const std::vector<int64_t> sums = cluster_.sum({spool_.bytes(), counts_.facts});
  int64_t stored_rows = 1;
  for (const Segment& segment : table_.contents().segments) stored_rows += segment.rows;
  const int64_t table_bytes = table_.contents().memory_bytes();
  const int64_t joined_bytes = sums[0] + sums[1] * (table_bytes / stored_rows);
  const Stripes stripes = sink.stripes(cluster_, joined_bytes);

  constexpr double kBudgetShare = 0.3;
  Shuffle shuffle(cluster_, stripes, kBudgetShare);
  for (Chunk rows = spool_.next(); cluster_.any(!rows.empty()); rows = spool_.next()) {
    shuffle.add(spread_hot(rows));
  }
  Runs facts{shuffle.finish(), {}, joined_bytes};

  cluster_.meter().phase("join");
  const auto has_facts = [&](HashRange range) {
    return std::ranges::any_of(facts.runs, [&](const SortedRun& run) { return run.may_hold(range); });
  };
  Runs table{table_.open(cluster_, has_facts), table_.shape().stored.types(), table_bytes};
  for_each_pair(
      cluster_, stripes, std::move(facts), std::move(table), /*left_leads=*/true,
      [&](const Chunk& rows, const Chunk& slice) { sink.append(join(rows, slice)); }, sink.end_round);
  return {sums[1], cluster_.sum(counts_.keyless), cluster_.sum(counts_.unmatched)};
}

}  // namespace zipper
