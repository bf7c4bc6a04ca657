#include "wide/view/view.hpp"

#include "column/difference.hpp"
#include "wide/view/wide_rows.hpp"

namespace zipper {
namespace {

/// Those of `days` whose rows may differ between two versions.
std::set<Day> days_touched(const WideTable& table, const Version& old, const Version& now, const Days& days) {
  std::vector<std::pair<Day, uint64_t>> differing;
  std::ranges::set_symmetric_difference(fingerprints_of(table, old.contents),
                                        fingerprints_of(table, now.contents), std::back_inserter(differing));
  std::set<Day> touched;
  for (const auto& [day, fingerprint] : differing) {
    if (!days || days->contains(day)) touched.insert(day);
  }
  return touched;
}

}  // namespace

View::View(Cluster& cluster, const WideTable& table, const Pairs& dimensions, bool unmatched)
    : cluster_(cluster),
      table_(table),
      unmatched_(unmatched),
      dimensions_(Dimension::open(cluster, table, dimensions)),
      schema_(table.schema),
      missing_(dimensions_.size()) {
  for (const Dimension& dimension : dimensions_) {
    schema_.insert(schema_.end(), dimension.schema().begin(), dimension.schema().end());
  }
}

void View::read(const Version& version, const Days& days, const Sink& sink) {
  Source source = [&](const Sink& next) {
    read_wide_rows(cluster_, table_, version, days, unmatched_, next);
  };
  for (size_t index = 0; index < dimensions_.size(); ++index) {
    source = [this, index, before = std::move(source)](const Sink& next) {
      missing_[index] = dimensions_[index].join(before, next);
    };
  }
  source(sink);
}

void View::read_changes(const Version& old, const Version& now, const Days& days, const Sink& sink) {
  const Days touched = days_touched(table_, old, now, days);
  const auto bytes_of = [&](const Version& version) { return wide_bytes(table_, version.contents, touched); };
  const Stripes stripes = sink.stripes(cluster_, bytes_of(old) + bytes_of(now));
  const auto by_key = [&](const Version& version) {
    Runs rows{.types = types_of(schema_), .bytes = bytes_of(version)};
    rows.types.insert(rows.types.begin(), Kind::int64);
    rows.runs = regroup(cluster_, stripes, [&](const Sink& shuffle) {
      read(version, touched, shuffle.after([&](const Chunk& wide) { return with_hashes(wide, table_.key); }));
    });
    return rows;
  };
  Runs old_rows = by_key(old);
  for_each_pair(
      cluster_, stripes, std::move(old_rows), by_key(now), /*left_leads=*/false,
      [&](const Chunk& left, const Chunk& right) { sink.append(differing_keys(left, right, table_.key)); },
      sink.end_round);
}

}  // namespace zipper
