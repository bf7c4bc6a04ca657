#include "commands/ingest/chain_audit.hpp"

#include <sstream>
#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/format.hpp"

namespace zipper {
namespace {

constexpr size_t kListedFaults = 100;
constexpr size_t kListedRepairs = 100'000;

std::string span_text(const Observations& observations, Row row) {
  const Instant instant = observations.chunk[kInstantColumn].values<Instant>()[row];
  return std::format("{} to {}", date_text(day_of(instant)),
                     date_text(std::max(flat_end(instant), kFirstDay)));
}

}  // namespace

std::string ChainAudit::describe(const Observations& observations, const ChainFault& fault) const {
  const std::string row = std::format("{}: the row {}", shape_.key_text(observations.chunk, fault.row),
                                      span_text(observations, fault.row));
  const std::string other = span_text(observations, fault.other);
  const std::string dropped = repair_ ? "; dropped" : "";
  switch (fault.kind) {
    case ChainFault::backwards:
      return row + " ends before it starts" + dropped;
    case ChainFault::duplicate:
      return row + " repeats the row " + other + dropped;
    case ChainFault::superseded:
      return row + " has a lower sequence than the row " + other + dropped;
    case ChainFault::ambiguous:
      return row + " differs from the row " + other +
             ", which has the same start; order them with --sequence COL";
    default:
      return row + " overlaps the row " + other + (repair_ ? "; cut at that start" : "");
  }
}

Events ChainAudit::chain(const Observations& observations, const Events& flat) {
  Events events = zipper::chain(observations, flat, [&](const ChainFault& fault) {
    const bool repaired = repair_ && fault.kind != ChainFault::ambiguous;
    Findings& findings = repaired ? repairs_ : faults_;
    const size_t limit = repaired ? kListedRepairs : kListedFaults;
    ++findings.count;
    const std::span<const Instant> spans = observations.chunk[kInstantColumn].values<Instant>();
    if (fault.kind == ChainFault::overlap && flat_end(spans[fault.row]) == day_of(spans[fault.other])) {
      looks_half_open_ = true;
    }
    findings.earliest.emplace_back(observations.origin(fault.row), describe(observations, fault));
    if (findings.earliest.size() > 2 * limit) findings.trim(limit);
  });
  for (const Event& event : events) latest_day_ = std::max(latest_day_, day_of(event.instant));
  return events;
}

void ChainAudit::Findings::trim(size_t limit) {
  std::ranges::sort(earliest);
  earliest.resize(std::min(earliest.size(), limit));
}

/// Leaves the whole count on every rank, and the earliest findings on rank 0.
void ChainAudit::Findings::pool(Cluster& cluster, size_t limit) {
  count = cluster.sum(count);
  if (count == 0) return;
  trim(std::max(kListedFaults, 2 * limit / cluster.size()));
  std::string lines;
  for (const auto& [origin, text] : std::exchange(earliest, {}))
    lines += std::format("{} {}\n", origin, text);
  std::istringstream all(join(cluster.gather(lines), ""));
  Origin origin = 0;
  for (std::string text; all >> origin && std::getline(all >> std::ws, text);)
    earliest.emplace_back(origin, text);
  trim(limit);
}

int64_t ChainAudit::finish(Cluster& cluster, Exit code) {
  const auto rest = [](const Findings& findings) {
    return std::format("and {} more", findings.count - std::ssize(findings.earliest));
  };
  faults_.pool(cluster, kListedFaults);
  std::string remedy =
      repair_ ? "--repair cannot choose between rows" : "'import' and 'rewrite' can mend it with --repair";
  if (cluster.any(looks_half_open_))
    remedy = "if a row's end is the first day after it, say --half-open; else " + remedy;
  cluster.on_root([&] {
    if (faults_.count == 0) return;
    std::string lines;
    for (const auto& [origin, text] : faults_.earliest) lines += "\n  " + text;
    if (faults_.count > std::ssize(faults_.earliest)) lines += "\n  " + rest(faults_);
    fail(code, "the zipper table has {}, the first at {}; {}:{}", count_of(faults_.count, "broken row"),
         input_.locate(faults_.earliest[0].first), remedy, lines);
  });
  repairs_.pool(cluster, kListedRepairs);
  for (const auto& [origin, text] : repairs_.earliest) cluster.note("repaired " + text);
  if (repairs_.count > std::ssize(repairs_.earliest)) cluster.note(rest(repairs_) + " repairs");
  return repairs_.count;
}

}  // namespace zipper
