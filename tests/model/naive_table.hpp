#pragma once

// The history rules in the plainest form: every batch is kept in full, and the rows are worked out afresh
// from all of them at each question. It shares no code with the product.

#include <array>
#include <bitset>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace zipper::model {

/// The columns beside the key. The last two can be added later.
enum Role : size_t { kText, kNumber, kSeen, kAt, kSequence, kExtra, kOther, kRoles };
using Roles = std::bitset<kRoles>;

/// Values and keys are spelled as in CSV, so NULL is empty and the empty string is two quotes.
using Cells = std::array<std::string, kRoles>;
using Key = std::string;
using Keys = std::set<Key>;

/// Days are those of one month.
inline constexpr int kOpen = 99;
std::string date_of(int day);
int day_in(const std::string& time);

struct InputRow {
  Key key;
  Cells cells;
  bool deleted = false;
};

struct FlatRow {
  Key key;
  Cells cells;
  int start = 0;
  int end = kOpen;
  bool operator==(const FlatRow&) const = default;
};

struct Batch {
  std::string id;
  int date = 0;
  bool snapshot = false;
  Roles has;
  std::vector<InputRow> rows;
};

/// A batch as it is offered to `merge`.
struct Offer {
  Batch batch;
  Roles missing_as_null;
  bool changed_on = false;
  bool replace = false;
  bool allow_deletes = false;
  bool backfill = false;
  bool add_columns = false;
};

struct Verdict {
  std::vector<std::string> remedies;  ///< If any, the batch is refused, and the message names one.
  bool replay = false;
  std::map<std::string, int> counts = {{"new", 0}, {"changed", 0}, {"unchanged", 0}, {"deleted", 0}};
};

struct NaiveTable {
  bool effective = false;  ///< `kAt` dates the rows.
  bool sequence = false;
  Roles ignored;
  Roles original;
  Roles dropped;
  Cells names = {"v", "w", "seen", "at", "n", "x", "y"};
  std::string number_type = "string";
  std::string id_type = "int64";
  std::vector<FlatRow> imported;
  std::vector<Batch> batches;

  Roles columns() const;
  /// Zero without imported rows.
  int import_date() const;
  /// By key, then start.
  std::vector<FlatRow> rows(const Keys& erased) const;
  /// Every row's values, also those that no day shows.
  std::vector<std::pair<Key, Cells*>> all_cells();

  /// Changes the table unless the batch is refused.
  Verdict merge(const Offer& offer, const Keys& erased);
  void drop(Role role);
};

}  // namespace zipper::model
