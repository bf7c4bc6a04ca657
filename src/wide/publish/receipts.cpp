#include "wide/publish/receipts.hpp"

#include <format>
#include <nlohmann/json.hpp>

namespace zipper {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Receipts::OfDay, fingerprint, segment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Receipts, url, days, unacknowledged, versions)

namespace {

/// The segments that are rewritten with the next, so that there stay few: the small ones, while each is no
/// more than twice those before it.
std::set<std::string> segments_to_fold(const Contents& contents) {
  constexpr size_t kMostSegments = 12;
  if (contents.segments.size() < kMostSegments) return {};
  std::vector<Segment> segments = contents.segments;
  std::ranges::sort(segments, {}, &Segment::rows);
  std::set<std::string> folded;
  int64_t rows = 0;
  for (const Segment& segment : segments) {
    if (folded.size() >= 2 && segment.rows > 2 * rows) break;
    folded.insert(segment.file.name);
    rows += segment.rows;
  }
  return folded;
}

}  // namespace

StoredLayout receipts_layout() {
  return {{{0, Kind::date}, {1, Kind::int64}, {2, Kind::int64}, {3, Kind::int64}, {4, Kind::boolean}}, {1}};
}

std::string receipts_path(const std::string& state, const Destination& destination) {
  return std::format("{}/published/{}-{:016x}", state, destination.prefix, hash_bytes(destination.server));
}

Receipts Receipts::of(const Contents& contents) {
  return contents.state.empty() ? Receipts() : nlohmann::json::parse(contents.state).get<Receipts>();
}

void Receipts::save(Contents& contents) const {
  contents.kind = "publish";
  contents.state = nlohmann::json(*this).dump();
  std::erase_if(contents.segments, [&](const Segment& segment) {
    return std::ranges::none_of(days,
                                [&](const auto& day) { return day.second.segment == segment.file.name; });
  });
}

std::set<Day> Receipts::days_due(const Contents& contents,
                                 const std::map<Day, uint64_t>& fingerprints) const {
  std::set<Day> due;
  for (const auto& [day, fingerprint] : fingerprints) {
    if (!days.contains(day) || days.at(day).fingerprint != fingerprint) due.insert(day);
  }
  for (const auto& [day, known] : days) {
    if (known.segment == unacknowledged || (!fingerprints.contains(day) && known.fingerprint != 0))
      due.insert(day);
  }
  const std::set<std::string> folded = due.empty() ? std::set<std::string>() : segments_to_fold(contents);
  for (const auto& [day, known] : days) {
    if (folded.contains(known.segment)) due.insert(day);
  }
  return due;
}

Runs Receipts::open(Cluster& cluster, const Version& version, const std::set<Day>& wanted) const {
  Parts acknowledged, doubtful;
  for (const Segment& segment : version.contents.segments) {
    add_parts(segment.file.name == unacknowledged ? doubtful : acknowledged, segment, [&](const Part& part) {
      return wanted.contains(part.day) && days.at(part.day).segment == segment.file.name;
    });
  }
  const Stripes stripes = Stripes::whole(cluster);
  Runs receipts = open_parts(cluster, version, acknowledged, receipts_layout(), stripes);
  for (SortedRun& run : receipts.runs) {
    run.transform([](Chunk rows) {
      rows.columns[kReceiptOwed] = Column::filled<uint8_t>(Kind::boolean, rows.size(), 0);
      return rows;
    });
  }
  Runs more = open_parts(cluster, version, doubtful, receipts_layout(), stripes);
  std::ranges::move(more.runs, std::back_inserter(receipts.runs));
  receipts.bytes += more.bytes;
  return receipts;
}

}  // namespace zipper
