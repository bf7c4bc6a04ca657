#include "history/effect.hpp"

namespace zipper {

Effect::Effect(const Observations& observations, const Events& stored, const Events& batch, Turn own,
               std::optional<Turn> replaces)
    : observations_(observations),
      stored_(stored),
      batch_(batch),
      own_(own),
      replaces_(replaces),
      twin_(observations.chunk.size(), kNoRow) {
  for (const BatchOrder::Snapshot& snapshot : observations.order.snapshots()) {
    if (snapshot.turn != own && snapshot.turn != replaces) other_snapshots_.push_back(snapshot);
  }
}

template <class Visit>
void Effect::for_each_key(bool only_batch_keys, Visit visit) const {
  auto stored = stored_.begin();
  auto batch = batch_.begin();
  while (batch != batch_.end() || (!only_batch_keys && stored != stored_.end())) {
    uint32_t key = batch != batch_.end() ? batch->key : UINT32_MAX;
    while (only_batch_keys && stored != stored_.end() && stored->key < key) ++stored;
    if (stored != stored_.end()) key = std::min(key, stored->key);
    const auto stored_begin = stored;
    const auto batch_begin = batch;
    while (stored != stored_.end() && stored->key == key) ++stored;
    while (batch != batch_.end() && batch->key == key) ++batch;
    visit(Span(stored_begin, stored), Span(batch_begin, batch));
  }
}

const Event* Effect::state_in(Turn snapshot, Span stored, Span batch) const {
  if (snapshot == own_) return batch.empty() || batch.back().deleted ? nullptr : &batch.back();
  for (auto event = stored.rbegin(); event != stored.rend(); ++event) {
    if (observations_.order.is_snapshot(event->turn) && event->turn <= snapshot) {
      return event->deleted ? nullptr : &*event;
    }
  }
  return nullptr;
}

const Event* Effect::state_before(const Event& event, Span stored) const {
  const auto delta = std::find_if(stored.rbegin(), stored.rend(), [&](const Event& other) {
    return !observations_.order.is_snapshot(other.turn) && other.turn != replaces_ &&
           observations_.before(other, event);
  });
  const auto later =
      std::ranges::partition_point(other_snapshots_, [&](const BatchOrder::Snapshot& snapshot) {
        return std::pair(snapshot.instant, snapshot.turn) < std::pair(event.instant, event.turn);
      });
  if (later != other_snapshots_.begin() && (delta == stored.rend() || delta->instant <= later[-1].instant)) {
    return state_in(later[-1].turn, stored, {});
  }
  return delta == stored.rend() || delta->deleted ? nullptr : &*delta;
}

void Effect::count(KeyCounts& counts) {
  const auto snapshots = observations_.order.snapshots();
  const auto own = std::ranges::find(snapshots, own_, &BatchOrder::Snapshot::turn);
  std::vector<RowPair> pairs;
  pairs.reserve(batch_.size());
  for_each_key(own == snapshots.end(), [&](Span stored, Span batch) {
    const Event last =
        batch.empty() ? Event{own->instant, stored[0].row, stored[0].key, own_, true} : batch.back();
    const Event* before = state_before(last, stored);
    if (before != nullptr && !last.deleted) {
      pairs.push_back({last.row, before->row, 0});
    } else if (before != nullptr) {
      ++counts.deleted;
    } else if (!batch.empty()) {
      ++(last.deleted ? counts.unchanged : counts.fresh);
    }
  });
  const int64_t compared = std::ssize(pairs);
  keep_equal(observations_.chunk, observations_.roles.tracked, pairs);
  const int64_t unchanged = std::ssize(pairs);
  keep_equal(observations_.chunk, observations_.roles.ignored, pairs);
  counts.changed += compared - unchanged;
  counts.unchanged += unchanged;
  counts.only_ignored += unchanged - std::ssize(pairs);
  for (const RowPair& pair : pairs) twin_[pair.left] = pair.right;
}

void Effect::keep_identical(std::vector<RowPair>& pairs) const {
  keep_equal(observations_.chunk, observations_.roles.tracked, pairs);
  keep_equal(observations_.chunk, observations_.roles.ignored, pairs);
}

bool Effect::repeats() {
  if (observations_.order.is_snapshot(own_)) return difference(own_, replaces_, own_).empty();
  std::vector<RowPair> pairs;
  auto event = batch_.begin();
  for (const Event& old : stored_) {
    if (old.turn != replaces_) continue;
    if (event == batch_.end() || old.key != event->key || old.instant != event->instant ||
        old.deleted != event->deleted) {
      return false;
    }
    if (!is_imported(old.instant) && observations_.tiebreak(old.row, event->row) != 0) return false;
    if (!old.deleted) pairs.push_back({old.row, event->row, 0});
    ++event;
  }
  const size_t compared = pairs.size();
  keep_identical(pairs);
  return event == batch_.end() && pairs.size() == compared;
}

Events Effect::difference(Turn target, std::optional<Turn> base, Turn as) {
  const Instant instant =
      std::ranges::find(observations_.order.snapshots(), target, &BatchOrder::Snapshot::turn)->instant;
  Events events;
  std::vector<RowPair> pairs;
  for_each_key(false, [&](Span stored, Span batch) {
    const Event* now = state_in(target, stored, batch);
    const Event* was = base ? state_in(*base, stored, batch) : nullptr;
    if (now == was) return;
    if (now != nullptr && was != nullptr) {
      if (twin_[now->row] == was->row) return;
      pairs.push_back({now->row, was->row, static_cast<uint32_t>(events.size())});
    }
    const Event& source = now != nullptr ? *now : *was;
    events.push_back({instant, source.row, source.key, as, now == nullptr});
  });
  keep_identical(pairs);
  for (const RowPair& pair : pairs) events[pair.label].row = kNoRow;
  std::erase_if(events, [](const Event& event) { return event.row == kNoRow; });
  return events;
}

}  // namespace zipper
