#pragma once

#include <span>
#include <string>
#include <vector>

#include "history/observation.hpp"

namespace zipper {

/// A batch's turn among observations of one instant.
using Turn = uint32_t;

/// Orders batches as the history rules do: deltas by date and id, then snapshots by date and id.
class BatchOrder {
 public:
  struct Entry {
    bool snapshot;
    Day date;
    std::string id;
    Tag tag;
    auto operator<=>(const Entry&) const = default;
  };
  struct Snapshot {
    Instant instant;
    Turn turn;
  };

  explicit BatchOrder(std::vector<Entry> batches);

  /// Throws for a tag that no batch has.
  Turn turn_of(Tag tag) const {
    if (static_cast<size_t>(tag) >= turns_.size() || turns_[tag] == kNoTurn) [[unlikely]] {
      fail_unknown(tag);
    }
    return turns_[tag];
  }
  Tag tag_of(Turn turn) const { return tags_[turn]; }
  bool is_snapshot(Turn turn) const { return turn >= first_snapshot_; }
  bool has_deltas() const { return first_snapshot_ > 0; }
  /// Oldest first.
  std::span<const Snapshot> snapshots() const { return snapshots_; }

 private:
  static constexpr Turn kNoTurn = UINT32_MAX;
  [[noreturn]] static void fail_unknown(Tag tag);

  std::vector<Turn> turns_;
  std::vector<Tag> tags_;
  std::vector<Snapshot> snapshots_;
  Turn first_snapshot_ = 0;
};

}  // namespace zipper
