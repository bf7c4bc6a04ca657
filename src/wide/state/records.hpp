#pragma once

// Finding and writing the stored records of a state.

#include <optional>
#include <set>

#include "wide/state/parts.hpp"
#include "wide/state/wide_table.hpp"

namespace zipper {

/// Some days, or nothing for all.
using Days = std::optional<std::set<Day>>;

/// A side's parts for which `wanted` holds.
Parts parts_of(const Contents& contents, const Side& side,
               const std::function<bool(const Part&)>& wanted = {});

/// For each side, the parts that decide the wide rows of `days`. They may hold other days' records too.
std::vector<Parts> parts_deciding(const WideTable& table, const Contents& contents, const Days& days);

/// For each day that may have wide rows, a hash that changes whenever they may have.
std::map<Day, uint64_t> fingerprints_of(const WideTable& table, const Contents& contents);

/// Collective. Starts a segment of a side's records.
PartWriter write_records(Transaction& transaction, const Side& side);

}  // namespace zipper
