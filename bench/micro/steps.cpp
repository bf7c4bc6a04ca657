// The steps of the pipeline, one at a time, on generated users. Under mpirun the exchange is between its
// ranks.

#include <benchmark/benchmark.h>
#include <mpi.h>

#include <iostream>
#include <numeric>

#include "cluster/shuffle.hpp"
#include "column/format.hpp"
#include "column/gather.hpp"
#include "column/hash.hpp"
#include "column/parse_column.hpp"
#include "column/sort.hpp"
#include "generate/users.hpp"
#include "history/resolve.hpp"
#include "store/block_codec.hpp"

namespace zipper {
namespace {

constexpr int64_t kUsers = 1 << 15;
constexpr size_t kId = kFirstValueColumn;

size_t column_of(std::string_view name) {
  return kFirstValueColumn + *find_field(user_history({}).layout.schema, name);
}

/// Two observations a user on average, in the order of an input.
const Chunk& observations() {
  static const Chunk chunk = [] {
    const Chunk flat = user_history({.users = kUsers}).make(0, kUsers);
    const size_t values = flat.columns.size() - 2;
    std::vector<Instant> instants;
    for (const Day start : flat[values].values<Day>()) instants.push_back(end_of(start));
    Chunk made{{hash_keys({{flat[0]}}), Column::of(Kind::int64, instants),
                Column::filled(Kind::int32, flat.size(), mark_of(0, false))}};
    made.columns.insert(made.columns.end(), flat.columns.begin(), flat.columns.end() - 2);
    return made;
  }();
  return chunk;
}

Chunk sorted() { return take(observations(), sort_by_hash(hashes_of(observations()))); }

void repeat(benchmark::State& state, const auto& step) {
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(step());
  state.SetItemsProcessed(state.iterations() * std::ssize(observations()));
}

void parse(benchmark::State& state, std::string_view name) {
  const Column& column = observations()[column_of(name)];
  const Column text = to_text(column);
  std::vector<std::string_view> texts(text.size());
  for (size_t row = 0; row < text.size(); ++row) texts[row] = text.text(row);
  const ValueRules rules;
  repeat(state, [&] {
    ColumnParser parser(column.type(), rules);
    parser.append(texts, [&](Row, const std::string& problem) { state.SkipWithError(problem); });
    return parser.finish();
  });
}
BENCHMARK_CAPTURE(parse, int64, "id");
BENCHMARK_CAPTURE(parse, string, "email");
BENCHMARK_CAPTURE(parse, date, "birthday");
BENCHMARK_CAPTURE(parse, timestamp, "create_time");

void format(benchmark::State& state, std::string_view name) {
  const Column& column = observations()[column_of(name)];
  repeat(state, [&] { return to_text(column); });
}
BENCHMARK_CAPTURE(format, int64, "id");
BENCHMARK_CAPTURE(format, timestamp, "create_time");

void hash(benchmark::State& state, std::string_view name) {
  const Chunk keys{{observations()[column_of(name)]}};
  repeat(state, [&] { return hash_keys(keys); });
}
BENCHMARK_CAPTURE(hash, int64, "id");
BENCHMARK_CAPTURE(hash, string, "login_name");

void sort_hashes(benchmark::State& state) {
  const auto hashes = hashes_of(observations());
  repeat(state, [&] { return sort_by_hash(hashes); });
}
BENCHMARK(sort_hashes);

void sort_rows(benchmark::State& state) { repeat(state, sorted); }
BENCHMARK(sort_rows);

void encode(benchmark::State& state) {
  const Chunk rows = sorted();
  ByteSink block;
  repeat(state, [&] {
    block.truncate(0);
    encode_block(rows, block);
    return block.size();
  });
  state.counters["bytes_per_row"] = static_cast<double>(block.size()) / static_cast<double>(rows.size());
}
BENCHMARK(encode);

void decode(benchmark::State& state) {
  const Chunk rows = sorted();
  ByteSink block;
  encode_block(rows, block);
  const size_t columns = rows.columns.size() - 1;
  repeat(state, [&] {
    const BlockDecoder decoder(block.view(), rows.size(), columns);
    Chunk decoded;
    for (size_t index = 0; index < columns; ++index) {
      decoded.columns.push_back(decoder.column(index, rows[index + 1].type()));
    }
    return decoded;
  });
}
BENCHMARK(decode);

void resolve_states(benchmark::State& state) {
  const Chunk rows = sorted();
  Roles roles{.key = {kId}, .tracked = std::vector<size_t>(rows.columns.size() - kId - 1)};
  std::iota(roles.tracked.begin(), roles.tracked.end(), kId + 1);
  const BatchOrder order({{.snapshot = false, .date = kFirstLoadDay, .id = "first", .tag = 0}});
  const Observations all{rows, roles, order};
  repeat(state, [&] { return resolve(all, all.events()); });
}
BENCHMARK(resolve_states);

void exchange(benchmark::State& state) {
  Cluster cluster(MPI_COMM_WORLD, {});
  const Chunk& rows = observations();
  repeat(state, [&] {
    Shuffle shuffle(cluster, Stripes::whole(cluster));
    shuffle.add(rows);
    return shuffle.finish();
  });
}
// A fixed count, as every rank must make the same collective calls.
BENCHMARK(exchange)->Iterations(100);

}  // namespace
}  // namespace zipper

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank > 0) std::cout.rdbuf(nullptr);
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return MPI_Finalize();
}
