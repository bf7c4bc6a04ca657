#pragma once

// Checking and dating rows that are fresh from an input.

#include <vector>

#include "formats/input.hpp"
#include "history/clock.hpp"

namespace zipper {

/// Refuses rows of one chunk, and remembers those that `--rejects` sets aside.
class RowCheck {
 public:
  /// `wanted` is what the input was started with. All three must outlive the check.
  RowCheck(Input& input, const std::vector<Wanted>& wanted, const InputRows& rows)
      : input_(input), wanted_(wanted), rows_(rows), refused_(rows.origin.size()) {}

  void refuse(Row row, size_t column, const std::string& problem);
  Rows good_rows() const;

  /// The instants in a column, `kNoInstant` for NULL. Refuses what is no time.
  std::vector<Instant> instants(size_t column);
  /// The instants of a change log's events, `kNoInstant` for bootstrap rows.
  std::vector<Instant> event_instants();

 private:
  [[noreturn]] void fail_without_zone(Row row) const;

  Input& input_;
  const std::vector<Wanted>& wanted_;
  const InputRows& rows_;
  std::vector<uint8_t> refused_;
};

}  // namespace zipper
