// Random tables are written in each format, and must read back equal.

#include <cmath>
#include <random>

#include "column/builder.hpp"
#include "writing.hpp"

namespace zipper {
namespace {

constexpr std::array<Type, 11> kTypes = {
    Kind::boolean, Kind::int32,         Kind::int64,           Kind::float64,
    Kind::string,  Type::decimal(7, 2), Type::decimal(18, 18), Type::decimal(38, 5),
    Kind::binary,  Kind::date,          Kind::timestamp};

/// Makes only values that the format can hold.
class RandomTable {
 public:
  RandomTable(uint64_t seed, std::string format) : random_(seed), format_(std::move(format)) {}

  size_t below(size_t limit) { return random_() % limit; }

  Column column(Type type, size_t rows) {
    ColumnBuilder pool(type);
    const size_t distinct = below(2) == 0 ? rows + 1 : below(40) + 1;
    for (size_t i = 0; i < distinct; ++i) append(pool);
    const Column values = pool.finish();
    const size_t null_percent = std::array{0, 0, 30, 100}[below(4)];
    const size_t first_null = below(2) == 0 ? 0 : below(rows + 1);
    ColumnBuilder builder(type);
    for (size_t row = 0; row < rows; ++row) {
      row >= first_null&& below(100) < null_percent ? builder.append_null()
                                                    : builder.append_from(values, below(distinct));
    }
    return builder.finish();
  }

  bool is_single_column = false;

 private:
  template <class T>
  T edge_or(std::initializer_list<T> edges, T other) {
    return below(4) == 0 ? edges.begin()[below(edges.size())] : other;
  }

  std::string text() {
    static const Names pieces = {"a",   "NULL", "张三", "\"", ",",
                                 ";",   "|",    "\t",   " ",  "\\",
                                 "\\N", "007",  "😀",   "c0", "'",
                                 "\n",  "\r\n", "\r",   "\1", "a run of more than thirty-two plain bytes"};
    while (true) {
      std::string text;
      for (size_t count = below(4); count > 0; --count) text += pieces[below(pieces.size())];
      const bool breaks_hive = text == "\\N" || text.find_first_of("\r\n\1") != std::string::npos ||
                               (text.empty() && is_single_column);
      if (format_ != "hive" || !breaks_hive) return text;
    }
  }

  Int128 decimal(int digits) {
    const bool largest = below(8) == 0;
    Int128 value = 0;
    for (size_t count = largest ? digits : below(digits + 1); count > 0; --count)
      value = value * 10 + (largest ? 9 : below(10));
    return below(2) == 0 ? value : -value;
  }

  void append(ColumnBuilder& out) {
    const auto bits = static_cast<int64_t>(random_()) >> below(64);
    const auto day = edge_or<Day>({kFirstDay, kOpenDay, 0}, kFirstDay + below(kOpenDay - kFirstDay));
    switch (out.type().kind) {
      case Kind::boolean:
        return out.append<uint8_t>(below(2));
      case Kind::int32:
        return out.append(edge_or<int32_t>({INT32_MIN, INT32_MAX, 0}, bits));
      case Kind::int64:
        return out.append(edge_or<int64_t>({INT64_MIN, INT64_MAX, 0}, bits));
      case Kind::float64: {
        const auto value = edge_or<double>({NAN, INFINITY, -0.0, 0.0, 0.1, 1e22, 5e-324},
                                           std::ldexp(bits, static_cast<int>(below(200)) - 130));
        return out.append(format_ == "jsonl" && !std::isfinite(value) ? 1.0 : value);
      }
      case Kind::decimal:
        return out.append(decimal(out.type().precision));
      case Kind::string:
        return out.append_text(text());
      case Kind::binary:
        return out.append_text({reinterpret_cast<const char*>(&bits), below(8) + (is_single_column ? 1 : 0)});
      case Kind::date:
        return out.append(day);
      default:
        return out.append<int64_t>(day * kMicrosPerDay +
                                   edge_or<int64_t>({0, 1, 86'399'000'000}, below(kMicrosPerDay)));
    }
  }

  std::mt19937_64 random_;
  std::string format_;
};

class RoundTrip : public OutputTest, public testing::WithParamInterface<std::string> {
 protected:
  RoundTrip() : OutputTest({.memory_bytes = 4 << 20}) {}

  /// Collective. Compares this rank's share with the rows that were written, bit for bit.
  void expect_rows(const std::string& file, const Chunk& written) {
    const std::string& format = GetParam();
    const bool is_typed = format == "h5" || format == "parquet" || format == "orc";
    if (written.empty() && (format == "jsonl" || format == "hive")) return;  // No bytes, and so no columns.
    options = {
        .paths = {file}, .format = format, .names = format == "hive" ? names_of(layout.schema) : Names{}};
    context.key = {layout.schema[0].name};
    std::vector<Chunk> share;
    int64_t count = 0;
    cluster.run([&] {
      const auto input = Input::open(cluster, options, context);
      std::vector<Wanted> wanted;
      for (size_t i = 0; i < layout.schema.size(); ++i) {
        EXPECT_EQ(input->columns().at(i).name, layout.schema[i].name);
        EXPECT_EQ(input->columns()[i].type, is_typed ? std::optional(layout.schema[i].type) : std::nullopt);
        wanted.push_back({i, layout.schema[i].type});
      }
      input->start(wanted);
      while (const auto rows = input->next()) {
        share.push_back(rows->values);
        share.back().columns.push_back(rows->origin);
        count += std::ssize(rows->values);
      }
    });
    ASSERT_EQ(cluster.sum(count), std::ssize(written));
    EXPECT_EQ(first_difference(share, positions_of(share), written), "");
  }

 private:
  /// Collective. The place of each of this rank's rows in the whole input.
  std::vector<size_t> positions_of(const std::vector<Chunk>& share) {
    std::string own;
    for (const Chunk& chunk : share) own += chunk.columns.back().raw(0, chunk.size());
    const std::string joined = join(cluster.all_gather(own), "");
    std::vector<Origin> all(joined.size() / sizeof(Origin));
    joined.copy(reinterpret_cast<char*>(all.data()), joined.size());
    std::ranges::sort(all);
    std::vector<size_t> positions;
    for (const Chunk& chunk : share) {
      for (const Origin origin : chunk.columns.back().values<Origin>())
        positions.push_back(std::ranges::lower_bound(all, origin) - all.begin());
    }
    return positions;
  }

  static std::string first_difference(const std::vector<Chunk>& share, const std::vector<size_t>& positions,
                                      const Chunk& written) {
    auto position = positions.begin();
    for (const Chunk& chunk : share) {
      for (size_t row = 0; row < chunk.size(); ++row, ++position) {
        for (size_t i = 0; i < written.columns.size(); ++i) {
          if (chunk[i].is_null(row) == written[i].is_null(*position) &&
              chunk[i].raw(row, 1) == written[i].raw(*position, 1))
            continue;
          return std::format("row {}, column {}: {} is not {}", *position, i, quote(to_text(chunk[i], row)),
                             quote(to_text(written[i], *position)));
        }
      }
    }
    return "";
  }
};

TEST_P(RoundTrip, RandomTables) {
  output.format = GetParam();
  for (size_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(std::format("seed {}", seed));
    RandomTable random(seed, GetParam());
    const size_t count = std::array{0, 1, 9, 70, 70, 400, 400, 3000}[seed % 8];
    const size_t width = seed % 3 == 1 ? random.below(2) + 1 : kTypes.size();
    random.is_single_column = width == 1;
    Chunk rows;
    layout.schema.clear();
    for (size_t i = 0; i < width; ++i) {
      const Type type = width == kTypes.size() ? kTypes[i]
                        : random.below(2) == 0 ? Kind::string
                                               : kTypes[random.below(kTypes.size())];
      layout.schema.push_back({std::format("{}{}", seed % 4 == 3 ? "名, \"a/b\";" : "c", i), type});
      rows.columns.push_back(random.column(type, count));
    }
    expect_rows(write(seed % 5 == 2 ? "parts/" : "file", rows, random.below(3) + 1), rows);
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, RoundTrip,
                         testing::Values("csv", "tsv", "hive", "jsonl", "h5", "parquet", "orc"),
                         [](const auto& test) { return test.param; });

class LargeRoundTrip : public RoundTrip {};

/// Enough for chunked datasets, many pages and a column whose first NULL comes in a late round.
TEST_P(LargeRoundTrip, ManyRounds) {
  constexpr size_t kRows = 60'000;
  layout.schema = {{"id", Kind::int64}, {"text", Kind::string}, {"late", Kind::int32}};
  ColumnBuilder ids(Kind::int64), texts(Kind::string), late(Kind::int32);
  for (size_t row = 0; row < kRows; ++row) {
    ids.append(row);
    texts.append_text(std::string(row % 800, static_cast<char>('a' + row % 23)));
    row > kRows * 9 / 10 && row % 3 == 0 ? late.append_null() : late.append<int32_t>(row % 5000);
  }
  const Chunk rows{{ids.finish(), texts.finish(), late.finish()}};
  expect_rows(write("file." + GetParam(), rows, 12), rows);
}

INSTANTIATE_TEST_SUITE_P(Formats, LargeRoundTrip, testing::Values("csv", "h5", "parquet", "orc"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace zipper
