#include "generate/users.hpp"

#include <array>
#include <cmath>

#include "base/fail.hpp"
#include "generate/random.hpp"
#include "generate/user_rows.hpp"

namespace zipper {
namespace {

constexpr int64_t kRowBytes = 125;

/// Who exists and who changes on each day. The first users take turns to change, in a shuffled order, so a
/// user's state on any day follows from arithmetic alone.
class Population {
 public:
  explicit Population(const Generate& options)
      : seed_(options.seed), first_users_(options.users), turns_(options.users, options.seed) {
    const int64_t daily = std::llround(static_cast<double>(options.users) * options.changed);
    new_daily_ = daily / 5;
    changed_daily_ = daily - new_daily_;
  }

  int64_t size_on(int64_t day) const { return first_users_ + day * new_daily_; }
  int64_t delta_size() const { return changed_daily_ + new_daily_; }

  /// The first days of a user's states up to day 0.
  struct Past {
    std::array<Day, 3> starts;
    int count;
  };
  Past past_of(int64_t id) const {
    constexpr int kSpanDays = 365;
    Random random(seed_, id, 1);
    Past past{.count = static_cast<int>(1 + random.below(3))};
    Day day = kFirstLoadDay + 1;
    for (int state = past.count - 1; state >= 0; --state) {
      day -= static_cast<Day>(1 + random.below(kSpanDays));
      past.starts[state] = day;
    }
    return past;
  }

  UserState state_on(int64_t day, int64_t id) const {
    if (id > first_users_) {
      const Day created = date_of((id - first_users_ - 1) / new_daily_ + 1);
      return {id, created, created};
    }
    const Past past = past_of(id);
    const int64_t turns_taken = day * changed_daily_;
    const int64_t first_turn = turns_taken > 0 ? turns_.position_of(id - 1) : 0;
    if (first_turn >= turns_taken) return {id, past.starts[0], past.starts[past.count - 1]};
    const int64_t last_turn = turns_taken - 1 - (turns_taken - 1 - first_turn) % first_users_;
    return {id, past.starts[0], date_of(last_turn / changed_daily_ + 1)};
  }

  /// One of the users in a day's delta.
  int64_t id_in_delta(int64_t day, int64_t index) const {
    if (index >= changed_daily_) return size_on(day - 1) + (index - changed_daily_) + 1;
    return turns_.at(((day - 1) * changed_daily_ + index) % first_users_) + 1;
  }

 private:
  static Day date_of(int64_t day) { return static_cast<Day>(kFirstLoadDay + day); }

  uint64_t seed_;
  int64_t first_users_;
  int64_t changed_daily_;
  int64_t new_daily_;
  Permutation turns_;
};

Recipe one_row_each(const Generate& options, int64_t rows, auto state_of) {
  const auto make = [state_of, seed = options.seed](int64_t begin, int64_t end) {
    UserRows users(seed, end - begin);
    for (int64_t item = begin; item < end; ++item) users.append(state_of(item));
    return users.finish();
  };
  return {{.schema = user_schema(), .expected_bytes = rows * kRowBytes}, rows, make};
}

}  // namespace

Recipe user_snapshot(const Generate& options) {
  const Population population(options);
  const int64_t day = options.day.value_or(0);
  return one_row_each(options, population.size_on(day),
                      [=](int64_t item) { return population.state_on(day, item + 1); });
}

Recipe user_delta(const Generate& options) {
  const Population population(options);
  const int64_t day = options.day.value_or(1);
  if (day < 1) fail(Exit::usage, "day 0 is the first load and has no delta; give --day 1 or later");
  const Permutation order(population.delta_size(), mix(options.seed) + day);
  return one_row_each(options, population.delta_size(), [=](int64_t item) {
    return population.state_on(day, population.id_in_delta(day, order.at(item)));
  });
}

Recipe user_history(const Generate& options) {
  if (options.day > 0)
    fail(Exit::usage, "a generated history ends on day 0; merge deltas for the later days");
  const auto make = [population = Population(options), seed = options.seed](int64_t begin, int64_t end) {
    UserRows users(seed, 2 * (end - begin));
    std::vector<Day> starts, ends;
    for (int64_t id = begin + 1; id <= end; ++id) {
      const Population::Past past = population.past_of(id);
      for (int state = 0; state < past.count; ++state) {
        users.append({id, past.starts[0], past.starts[state]});
        starts.push_back(past.starts[state]);
        ends.push_back(state + 1 < past.count ? past.starts[state + 1] - 1 : kOpenDay);
      }
    }
    Chunk chunk = users.finish();
    chunk.columns.push_back(Column::of(Kind::date, starts));
    chunk.columns.push_back(Column::of(Kind::date, ends));
    return chunk;
  };
  OutputLayout layout{.schema = user_schema(), .expected_bytes = 2 * options.users * kRowBytes};
  layout.start_column = layout.schema.size();
  layout.end_column = layout.schema.size() + 1;
  layout.schema.insert(layout.schema.end(), {{"start_date", Kind::date}, {"end_date", Kind::date}});
  if (!options.open_end.empty()) layout.open_end = options.open_end;
  return {layout, options.users, make};
}

}  // namespace zipper
