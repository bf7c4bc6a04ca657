#pragma once

#include "wide/intake/records_input.hpp"
#include "wide/state/eraser.hpp"

namespace zipper {

/// New records on their way into a state. Every call is collective.
class NewRecords {
 public:
  /// Reads a feed for each side, where there is one, and brings the records to the ranks that own their keys.
  /// It needs no lock. Given a `transaction` on `base`, it writes each side before it reads the next, which
  /// then reuses the memory. `table` must outlive the batch.
  NewRecords(Cluster& cluster, const WideTable& table, const Version& base,
             const std::vector<std::optional<Feed>>& feeds, Transaction* transaction = nullptr);

  /// Writes the records that may change the state, and names them in `next`. Its erased values must be those
  /// of the version that the batch was read for. Returns whether there is anything to commit.
  bool write(Transaction& transaction, Version& next);

  /// True if records came for erased users or orders, so that `write` has erased more.
  bool erases() const { return eraser_.has_news(); }
  /// For each side, the records that were read.
  const std::vector<int64_t>& read_records() const { return read_records_; }
  int64_t stored_records() const { return stored_records_; }
  const std::map<std::string, int64_t>& left_out() const { return left_out_; }

 private:
  struct Arrivals {
    const Side* side;
    Stripes stripes;
    std::vector<SortedRun> runs;
    std::set<Day> days;
    int64_t bytes;
  };

  void read(const Side& side, const Feed& feed, bool is_first);
  std::vector<SortedRun> beside_known(Arrivals& arrivals, const Version& base);
  void write_side(Transaction& transaction, Arrivals& arrivals);
  void write_arrivals(Transaction& transaction);

  Cluster& cluster_;
  const WideTable& table_;
  Eraser eraser_;
  std::vector<Arrivals> arrivals_;
  std::vector<Segment> written_;
  std::vector<int64_t> read_records_;
  int64_t stored_records_ = 0;
  std::map<std::string, int64_t> left_out_;
};

}  // namespace zipper
