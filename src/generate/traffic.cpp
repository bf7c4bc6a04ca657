#include "generate/traffic.hpp"

#include <array>
#include <format>

#include "column/builder.hpp"
#include "generate/random.hpp"

namespace zipper {
namespace {

using namespace std::string_view_literals;

struct Province {
  std::string_view name, iso_code, area_code;
};
constexpr std::array<Province, 12> kProvinces = {{{"广东", "CN-GD", "440000"},
                                                  {"北京", "CN-BJ", "110000"},
                                                  {"上海", "CN-SH", "310000"},
                                                  {"浙江", "CN-ZJ", "330000"},
                                                  {"江苏", "CN-JS", "320000"},
                                                  {"山东", "CN-SD", "370000"},
                                                  {"四川", "CN-SC", "510000"},
                                                  {"河南", "CN-HA", "410000"},
                                                  {"湖北", "CN-HB", "420000"},
                                                  {"福建", "CN-FJ", "350000"},
                                                  {"陕西", "CN-SN", "610000"},
                                                  {"辽宁", "CN-LN", "210000"}}};
constexpr std::array kChannels = {"appstore"sv, "xiaomi"sv, "huawei"sv, "oppo"sv, "web"sv};
constexpr std::array<std::array<std::string_view, 3>, 4> kPhones = {{{"iPhone 11", "iOS 13.5", "Apple"},
                                                                     {"Mi 10", "Android 10", "Xiaomi"},
                                                                     {"P40", "Android 10", "Huawei"},
                                                                     {"Pixel 4", "Android 11", "Google"}}};
constexpr std::array kPages = {"home"sv, "good_detail"sv, "search"sv, "cart"sv, "trade"sv, "mine"sv};
constexpr std::array kGoods = {"手机"sv,        "耳机"sv, "口红"sv, "大米 5kg"sv,
                               "电视 55英寸"sv, "跑鞋"sv, "图书"sv};

enum Occasion : uint8_t { kTiming = 100, kDevice, kVisit, kOrder, kDetail, kGood };

/// When each record happens, and in whose place it arrives.
class Timeline {
 public:
  explicit Timeline(const Generate& options)
      : seed_(options.seed),
        records_(options.records),
        first_day_(options.day.value_or(1)),
        days_(options.days),
        lag_(records_ / days_ / 3 + 1) {}

  /// A number that records of other days, made with the same `--records` and `--days`, do not have.
  int64_t id_of(int64_t record) const { return first_day_ * ((records_ + days_ - 1) / days_) + record + 1; }
  /// On the wall clock.
  int64_t micros_of(int64_t record) const {
    return (kFirstLoadDay + first_day_) * kMicrosPerDay +
           static_cast<int64_t>(Int128{record} * days_ * kMicrosPerDay / records_);
  }
  /// Calls `visit` with the records that arrive in one's place: itself, unless it is among the 1% that come
  /// eight hours late, and the 1% that come again after that long.
  void for_each_arrival(int64_t record, const auto& visit) const {
    if (!is_late(record)) visit(record);
    if (record >= lag_ && fate_of(record - lag_) < 2) visit(record - lag_);
  }
  /// The record of eight hours before, if there is one.
  std::optional<int64_t> earlier_than(int64_t record) const {
    return record >= lag_ ? std::optional(record - lag_) : std::nullopt;
  }
  Random random_for(int64_t record, Occasion occasion) const {
    return {seed_, static_cast<uint64_t>(id_of(record)), occasion};
  }

 private:
  int64_t fate_of(int64_t record) const { return random_for(record, kTiming).below(100); }
  bool is_late(int64_t record) const { return fate_of(record) == 0 && record + lag_ < records_; }

  uint64_t seed_;
  int64_t records_, first_day_, days_, lag_;
};

/// `fill(item, columns)` appends an item's rows.
Recipe recipe_of(Schema schema, int64_t items, int64_t item_bytes, const auto& fill) {
  const auto make = [types = types_of(schema), fill](int64_t begin, int64_t end) {
    std::vector<ColumnBuilder> columns(types.begin(), types.end());
    for (int64_t item = begin; item < end; ++item) fill(item, columns);
    Chunk rows;
    for (ColumnBuilder& column : columns) rows.columns.push_back(column.finish());
    return rows;
  };
  return {{.schema = std::move(schema), .expected_bytes = items * item_bytes}, items, make};
}

std::string log_line(const Generate& options, const Timeline& timeline, int64_t record) {
  constexpr int64_t kShanghaiMicros = 8 * (3600 * kMicrosPerSecond);
  Random random = timeline.random_for(record, kVisit);
  const int64_t device = random.mostly_low(options.users) + 1;
  Random traits(options.seed, device, kDevice);
  const std::string user =
      traits.chance(85) ? std::format(R"("uid":"{}",)", traits.below(options.users) + 1) : "";
  const int64_t province = traits.mostly_low(std::ssize(kProvinces)) + 1;
  const std::string_view channel = traits.pick(kChannels);
  const auto [model, system, brand] = traits.pick(kPhones);
  const int64_t version = traits.below(4);
  std::string line = std::format(
      R"({{"common":{{"mid":"mid_{}",{}"ar":"{}","ch":"{}","is_new":"{}","md":"{}","os":"{}","vc":"v2.{}","ba":"{}"}},)",
      device, user, province, channel, traits.chance(5) ? 1 : 0, model, system, version, brand);
  if (random.chance(10)) {
    line += std::format(R"("start":{{"entry":"icon","loading_time":{}}})", random.below(9000));
  } else {
    const std::string previous = random.chance(28) ? "null" : std::format(R"("{}")", random.pick(kPages));
    const std::string_view page = random.pick(kPages);
    line += std::format(R"("page":{{"page_id":"{}","last_page_id":{},"during_time":{}}})", page, previous,
                        random.below(20'000));
  }
  return line + std::format(R"(,"ts":{}}})", (timeline.micros_of(record) - kShanghaiMicros) / 1000);
}

struct Purchase {
  int64_t good, price_cents, count;
};

/// What an order holds.
std::span<const Purchase> purchases_of(const Timeline& timeline, int64_t order,
                                       std::array<Purchase, 3>& room) {
  constexpr int64_t kGoodsOnSale = 5000;
  Random random = timeline.random_for(order, kDetail);
  for (Purchase& purchase : room) {
    const int64_t good = random.mostly_low(kGoodsOnSale) + 1;
    purchase = {good, 500 + Random(0, good, kGood).mostly_low(500'000), 1 + random.mostly_low(4)};
  }
  return std::span(room).first(1 + random.below(3));
}

int64_t whole_seconds(int64_t micros) { return micros - micros % kMicrosPerSecond; }

constexpr Type kMoney = Type::decimal(16, 2);

}  // namespace

Recipe app_logs(const Generate& options) {
  Recipe recipe = recipe_of(
      {{"line", Kind::string}}, options.records, 250,
      [options, timeline = Timeline(options)](int64_t item, std::vector<ColumnBuilder>& columns) {
        timeline.for_each_arrival(
            item, [&](int64_t record) { columns[0].append_text(log_line(options, timeline, record)); });
      });
  recipe.makes_lines = true;
  return recipe;
}

Recipe order_rows(const Generate& options) {
  const auto fill = [users = options.users, timeline = Timeline(options)](
                        int64_t item, std::vector<ColumnBuilder>& columns) {
    const auto append = [&](int64_t order, bool is_paid) {
      Random random = timeline.random_for(order, kOrder);
      std::array<Purchase, 3> room{};
      Int128 total_cents = 0;
      for (const Purchase& purchase : purchases_of(timeline, order, room))
        total_cents += Int128{purchase.price_cents} * purchase.count;
      columns[0].append(timeline.id_of(order));
      columns[1].append(random.below(users) + 1);
      columns[2].append(random.mostly_low(std::ssize(kProvinces)) + 1);
      columns[3].append_text(is_paid ? "1002" : "1001");
      columns[4].append(total_cents);
      columns[5].append(whole_seconds(timeline.micros_of(order)));
      is_paid ? columns[6].append(whole_seconds(timeline.micros_of(item))) : columns[6].append_null();
    };
    timeline.for_each_arrival(item, [&](int64_t order) { append(order, false); });
    if (const std::optional<int64_t> order = timeline.earlier_than(item); order && *order % 4 == 0)
      append(*order, true);
  };
  return recipe_of({{"id", Kind::int64},
                    {"user_id", Kind::int64},
                    {"province_id", Kind::int64},
                    {"order_status", Kind::string},
                    {"total_amount", kMoney},
                    {"create_time", Kind::timestamp},
                    {"operate_time", Kind::timestamp}},
                   options.records, 80, fill);
}

Recipe detail_rows(const Generate& options) {
  const auto fill = [timeline = Timeline(options)](int64_t item, std::vector<ColumnBuilder>& columns) {
    timeline.for_each_arrival(item, [&](int64_t order) {
      std::array<Purchase, 3> room{};
      int64_t id = timeline.id_of(order) * std::ssize(room);
      for (const auto [good, price_cents, count] : purchases_of(timeline, order, room)) {
        columns[0].append(id++);
        columns[1].append(timeline.id_of(order));
        columns[2].append(good);
        columns[3].append_text(std::format("{} {}号", kGoods[good % kGoods.size()], good));
        columns[4].append(Int128{price_cents});
        columns[5].append(count);
        columns[6].append(Int128{price_cents} * count);
        columns[7].append(whole_seconds(timeline.micros_of(order)));
      }
    });
  };
  return recipe_of({{"id", Kind::int64},
                    {"order_id", Kind::int64},
                    {"sku_id", Kind::int64},
                    {"sku_name", Kind::string},
                    {"order_price", kMoney},
                    {"sku_num", Kind::int64},
                    {"split_total_amount", kMoney},
                    {"create_time", Kind::timestamp}},
                   options.records, 180, fill);
}

Recipe province_rows(const Generate&) {
  return recipe_of(
      {{"id", Kind::int64}, {"name", Kind::string}, {"iso_code", Kind::string}, {"area_code", Kind::string}},
      std::ssize(kProvinces), 40, [](int64_t item, std::vector<ColumnBuilder>& columns) {
        columns[0].append(item + 1);
        columns[1].append_text(kProvinces[item].name);
        columns[2].append_text(kProvinces[item].iso_code);
        columns[3].append_text(kProvinces[item].area_code);
      });
}

}  // namespace zipper
