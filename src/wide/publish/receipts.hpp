#pragma once

// What a destination holds. Each has a small table of its own inside the state's directory, so that its
// record outlives the versions that were published, and publishing takes no lock on the state.

#include <map>
#include <set>
#include <string>

#include "wide/publish/destination.hpp"
#include "wide/state/parts.hpp"

namespace zipper {

// A receipt: the hash of its id, then these. It holds no value of the row.
inline constexpr size_t kReceiptDay = 1;
inline constexpr size_t kReceiptIdHigh = 2;
inline constexpr size_t kReceiptIdLow = 3;
inline constexpr size_t kReceiptDigest = 4;  ///< Of the document; zero for one that is deleted.
/// Whether it was sent when its segment was written. Until that is acknowledged, the server may hold
/// anything.
inline constexpr size_t kReceiptOwed = 5;

StoredLayout receipts_layout();
std::string receipts_path(const std::string& state, const Destination& destination);

/// The part of that table's manifest that says where each day's receipts are.
struct Receipts {
  struct OfDay {
    uint64_t fingerprint = 0;  ///< Of all that the day's documents were made from.
    std::string segment;
  };

  static Receipts of(const Contents& contents);
  /// Also drops the segments that hold no day's receipts.
  void save(Contents& contents) const;

  /// The days whose documents must be made again, given each day's fingerprint now.
  std::set<Day> days_due(const Contents& contents, const std::map<Day, uint64_t>& fingerprints) const;
  /// Collective. The receipts of `wanted`, for `Stripes::whole`. They are owed only if not yet acknowledged.
  Runs open(Cluster& cluster, const Version& version, const std::set<Day>& wanted) const;

  std::string url;
  std::map<Day, OfDay> days;
  std::string unacknowledged;  ///< The segment whose owed documents may not all have arrived.
  /// The versions of the state and of each dimension's table that the destination last acknowledged in full.
  std::map<std::string, int64_t> versions;
};

}  // namespace zipper
