#include "history/batch_order.hpp"

#include "base/fail.hpp"

namespace zipper {

BatchOrder::BatchOrder(std::vector<Entry> batches) {
  std::ranges::sort(batches);
  for (const Entry& batch : batches) {
    const Turn turn = tags_.size();
    tags_.push_back(batch.tag);
    turns_.resize(std::max<size_t>(turns_.size(), batch.tag + 1), kNoTurn);
    turns_[batch.tag] = turn;
    if (batch.snapshot) snapshots_.push_back({end_of(batch.date), turn});
  }
  first_snapshot_ = batches.size() - snapshots_.size();
}

void BatchOrder::fail_unknown(Tag tag) {
  fail(Exit::damaged, "the table holds a row of the batch tagged {}, which it does not list", tag);
}

}  // namespace zipper
