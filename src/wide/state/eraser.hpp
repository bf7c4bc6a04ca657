#pragma once

#include "table/erased_keys.hpp"
#include "wide/state/records.hpp"

namespace zipper {

/// The users, devices, orders and details that were erased from a state. Erasing spreads: an order that an
/// erased user ever had is erased, and so is a detail that an erased order ever had.
class Eraser {
 public:
  /// The columns of the wide rows by which records can be erased.
  static Schema erasable_columns(const WideTable& table);

  /// Collective. `table` must outlive the eraser.
  Eraser(Cluster& cluster, const WideTable& table, const Version& version);

  /// Notes values of an erasable column on this rank, to be erased wherever they are.
  void propose(const std::string& column, const Column& values);
  /// The records that are not erased. The ids of the orders and details that are left out are proposed.
  Chunk admit(const Side& side, const Chunk& records);
  /// Collective. Erases what any rank has proposed, and returns how many values were not erased before.
  int64_t share();
  /// True once `share` has found new values, which `remove` must then deal with.
  bool has_news() const { return has_news_; }

  /// Collective. Rewrites the segments of `next` and of all kept versions that hold erased records, and names
  /// the new digests in `next`. A dry run only counts. Returns the count of records removed.
  int64_t remove(Transaction& transaction, Version& next);

 private:
  Rows surviving(const Side& side, const Chunk& records) const;
  Chunk named(const std::string& column, const Column& values) const;
  bool may_hold_news(const Side& side, const Part& part) const;
  int64_t find_erased(const Version& all, const Side& side, const Segment& segment);
  Segment rewrite(Transaction& transaction, const Version& all, const Side& side, const Segment& segment);

  Cluster& cluster_;
  const WideTable& table_;
  ErasedKeys keys_;
  bool has_news_ = false;
  // Where records of the newly erased may be: anywhere, or within these bounds of each side's ids.
  bool anywhere_ = false;
  std::vector<Bounds> new_ids_;
};

}  // namespace zipper
