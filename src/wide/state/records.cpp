#include "wide/state/records.hpp"

namespace zipper {
namespace {

bool overlaps_ids(Bounds bounds, const Parts& parts) {
  return std::ranges::any_of(parts, [&](const PartOf& of) { return of.part->ids.overlaps(bounds); });
}

}  // namespace

Parts parts_of(const Contents& contents, const Side& side, const std::function<bool(const Part&)>& wanted) {
  Parts parts;
  for (const Segment& segment : contents.segments) {
    if (side.is_in(segment)) add_parts(parts, segment, wanted);
  }
  return parts;
}

std::vector<Parts> parts_deciding(const WideTable& table, const Contents& contents, const Days& days) {
  const Parts own =
      parts_of(contents, table.sides[0], [&](const Part& part) { return !days || days->contains(part.day); });
  if (!table.has_details()) return {own};
  const Side& orders = table.sides[0];
  const Side& details = table.sides[1];
  if (!days) return {own, parts_of(contents, details)};

  // A record lies under its own creation day. A later one may have moved the order to another day, or the
  // detail to another order, so every record with the same id is needed too.
  const Parts linked =
      parts_of(contents, details, [&](const Part& part) { return overlaps_ids(part.links, own); });
  return {parts_of(contents, orders, [&](const Part& part) { return overlaps_ids(part.ids, own); }),
          parts_of(contents, details, [&](const Part& part) { return overlaps_ids(part.ids, linked); })};
}

std::map<Day, uint64_t> fingerprints_of(const WideTable& table, const Contents& contents) {
  std::map<Day, uint64_t> fingerprints;
  for (const PartOf& of : parts_of(contents, table.sides[0])) {
    if (of.part->day != kNoDay) fingerprints[of.part->day] = 0;
  }
  for (auto& [day, fingerprint] : fingerprints) {
    for (const Parts& parts : parts_deciding(table, contents, std::set{day})) {
      for (const auto [segment, part] : parts) fingerprint += mix(hash_bytes(segment->file.name) + part->day);
    }
  }
  return fingerprints;
}

PartWriter write_records(Transaction& transaction, const Side& side) {
  if (!side.latest_wins) return {transaction, side.layout};
  // Only orders are looked up by link. Bounds of users' ids would serve nothing.
  return {transaction, side.layout, side.id, side.is_detail() ? std::optional(side.link) : std::nullopt};
}

}  // namespace zipper
