#pragma once

#include <format>
#include <string>
#include <vector>

#include "column/hash.hpp"
#include "history/resolve.hpp"
#include "support/columns.hpp"

namespace zipper {

/// Observations of integer keys with a tracked text and a sequence number that is ignored.
class Story {
 public:
  Tag batch(Day date, bool snapshot = false) {
    batches_.push_back({snapshot, date, "", static_cast<Tag>(batches_.size())});
    return batches_.back().tag;
  }

  /// A value of "-" is a delete.
  void see(Tag tag, int64_t key, Instant instant, const std::string& value, int64_t sequence = 0) {
    keys_.push_back(key);
    instants_.push_back(instant);
    marks_.push_back(mark_of(tag, value == "-"));
    values_.emplace_back(value);
    sequences_.push_back(sequence);
    origins_.push_back(std::ssize(origins_));
  }

  Observations observations() {
    chunk_ = {{hash_keys({{int_column(keys_)}}), int_column(instants_), Column::of(Kind::int32, marks_),
               int_column(keys_), text_column(values_), int_column(sequences_), int_column(origins_)}};
    return {chunk_, roles_, order_.emplace(batches_)};
  }

  /// One key's rows, such as "a 1-2, b 3-".
  std::string rows(const Observations& all, const Events& events, int64_t key) const {
    std::string text;
    for (const State& state : resolve(all, events)) {
      if (keys_[state.row] != key) continue;
      text += std::format("{}{} {}-{}", text.empty() ? "" : ", ", *values_[state.row], state.start,
                          state.end == kOpenDay ? "" : std::to_string(state.end));
    }
    return text;
  }
  std::string rows(int64_t key) {
    const Observations all = observations();
    return rows(all, all.events(), key);
  }

 private:
  std::vector<BatchOrder::Entry> batches_;
  std::vector<int64_t> keys_, instants_, sequences_, origins_;
  std::vector<int32_t> marks_;
  Texts values_;
  Roles roles_{.key = {3}, .tracked = {4}, .ignored = {5}, .tiebreak = {5}};
  Chunk chunk_;
  std::optional<BatchOrder> order_;
};

}  // namespace zipper
