#pragma once

// Seeded random settings and batches, and their spelling as CSV and options.

#include <cstdint>
#include <random>

#include "model/naive_table.hpp"
#include "zipper/options.hpp"

namespace zipper::model {

/// Few keys, days and values, so that observations often meet. A few sources are large enough to spill.
class Source {
 public:
  explicit Source(uint64_t seed);

  int below(size_t limit) { return static_cast<int>(random_() % limit); }
  bool one_in(int times) { return below(times) == 0; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  int day() { return 3 + below(days_); }
  Key key() { return key_numbered(below(keys_)); }
  const Names& key_columns() const { return key_columns_; }
  bool has_integer_id() const { return integer_id_; }

  NaiveTable empty_table();
  std::vector<FlatRow> flat_rows(const NaiveTable& table);
  Offer offer(const NaiveTable& table, const Keys& erased);

  TableOptions settings(const NaiveTable& table) const;
  std::string csv(const NaiveTable& table, const Batch& batch);
  std::string csv(const NaiveTable& table, const std::vector<FlatRow>& rows) const;

 private:
  Key key_numbered(int number) const;
  Cells cells(const NaiveTable& table, int date);
  Batch fresh_batch(const NaiveTable& table, const Keys& erased);
  void perturb(const NaiveTable& table, Batch& batch);
  std::string spell_time(const std::string& local);

  std::mt19937_64 random_;
  int keys_;
  int days_;
  int snapshots_in_ten_;
  bool integer_id_;
  Names key_columns_ = {"id"};
  std::string zone_;
  int zone_hours_ = 0;
};

BatchOptions options_of(const NaiveTable& table, const Offer& offer);

}  // namespace zipper::model
