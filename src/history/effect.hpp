#pragma once

#include <optional>

#include "column/compare.hpp"
#include "history/events.hpp"

namespace zipper {

/// Keys by what a batch's last word on them changes.
struct KeyCounts {
  int64_t fresh = 0;
  int64_t changed = 0;
  int64_t unchanged = 0;
  int64_t deleted = 0;
  int64_t only_ignored = 0;  ///< Of the unchanged, those that differ in ignored columns.
};

/// Compares a new batch with what is stored, for some keys.
class Effect {
 public:
  /// `batch` is reduced and has the turn `own`; a snapshot is there in full. `stored` is everything else,
  /// with the events of the batch that it `replaces`. The order holds both of those batches.
  Effect(const Observations& observations, const Events& stored, const Events& batch, Turn own,
         std::optional<Turn> replaces);

  /// Adds each key of the batch, and each that a snapshot lacks, by its state just before.
  void count(KeyCounts& counts);
  /// True if the batch says exactly what the one that it replaces said.
  bool repeats();
  /// What the snapshot `target` must store to follow the snapshot `base`, as events with the turn `as`.
  Events difference(Turn target, std::optional<Turn> base, Turn as);

 private:
  using Span = std::span<const Event>;

  template <class Visit>
  void for_each_key(bool only_batch_keys, Visit visit) const;
  const Event* state_in(Turn snapshot, Span stored, Span batch) const;
  const Event* state_before(const Event& event, Span stored) const;
  void keep_identical(std::vector<RowPair>& pairs) const;

  const Observations& observations_;
  const Events& stored_;
  const Events& batch_;
  Turn own_;
  std::optional<Turn> replaces_;
  std::vector<BatchOrder::Snapshot> other_snapshots_;
  Rows twin_;  // For a row of the batch, a stored row that `count` found identical.
};

}  // namespace zipper
