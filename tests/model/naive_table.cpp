#include "model/naive_table.hpp"

#include <algorithm>
#include <format>
#include <tuple>

namespace zipper::model {
namespace {

enum class Kind { import, delta, snapshot };

struct Observation {
  std::string instant;  // As text, a bare date sorts before the day's times, and the hour 24 after them.
  Kind kind = Kind::delta;
  std::optional<int> sequence;
  int batch_date = 0;
  std::string batch_id;
  bool deleted = false;
  Cells cells;
  bool splits = false;

  auto place() const { return std::tie(instant, kind, sequence, batch_date, batch_id); }
  bool operator==(const Observation&) const = default;
};

using Timelines = std::map<Key, std::vector<Observation>>;

bool same_state(const NaiveTable& table, const Cells& left, const Cells& right) {
  for (size_t role = 0; role < kRoles; ++role) {
    if (!table.ignored[role] && left[role] != right[role]) return false;
  }
  return true;
}

Observation end_of(const Batch& batch) {
  return {.instant = date_of(batch.date) + " 24",
          .kind = batch.snapshot ? Kind::snapshot : Kind::delta,
          .batch_date = batch.date,
          .batch_id = batch.id,
          .deleted = true};
}

Observation observe(const NaiveTable& table, const Batch& batch, const InputRow& row) {
  Observation seen = end_of(batch);
  if (table.sequence && !row.cells[kSequence].empty()) seen.sequence = std::stoi(row.cells[kSequence]);
  if (row.deleted) return seen;
  seen.deleted = false;
  seen.cells = row.cells;
  if (table.effective && !batch.snapshot && !row.cells[kAt].empty()) seen.instant = row.cells[kAt];
  return seen;
}

/// Each key's last observation of each day; nothing if differing rows tie for that place.
std::optional<Timelines> last_words(const NaiveTable& table, const Batch& batch, const Keys& erased) {
  std::map<std::pair<Key, int>, std::vector<Observation>> days;
  for (const InputRow& row : batch.rows) {
    const Observation seen = observe(table, batch, row);
    if (!erased.contains(row.key)) days[{row.key, day_in(seen.instant)}].push_back(seen);
  }
  Timelines words;
  for (const auto& [key_and_day, all] : days) {
    Observation last = *std::ranges::max_element(all, {}, &Observation::place);
    for (const Observation& other : all) {
      if (other.place() == last.place() && other != last) return std::nullopt;
    }
    if (batch.snapshot) last.sequence.reset();
    words[key_and_day.first].push_back(last);
  }
  return words;
}

/// The same, but a snapshot says as much by lacking a key as by deleting it.
std::optional<Timelines> meaning_of(const NaiveTable& table, const Batch& batch, const Keys& erased) {
  std::optional<Timelines> words = last_words(table, batch, erased);
  if (words && batch.snapshot) std::erase_if(*words, [](const auto& said) { return said.second[0].deleted; });
  return words;
}

void add_imported(const NaiveTable& table, const Keys& erased, Timelines& timelines) {
  std::map<std::pair<Key, int>, const FlatRow*> starts, ends;
  for (const FlatRow& row : table.imported) starts[{row.key, row.start}] = ends[{row.key, row.end}] = &row;
  for (const FlatRow& row : table.imported) {
    if (erased.contains(row.key)) continue;
    const auto before = ends.find({row.key, row.start - 1});
    const bool splits = before != ends.end() && same_state(table, before->second->cells, row.cells);
    timelines[row.key].push_back(
        {.instant = date_of(row.start), .kind = Kind::import, .cells = row.cells, .splits = splits});
    if (row.end != kOpen && !starts.contains({row.key, row.end + 1})) {
      timelines[row.key].push_back({.instant = date_of(row.end + 1), .kind = Kind::import, .deleted = true});
    }
  }
}

Timelines timelines_of(const NaiveTable& table, const Keys& erased) {
  Timelines timelines;
  add_imported(table, erased, timelines);
  for (const Batch& batch : table.batches) {
    const Timelines words = last_words(table, batch, erased).value();
    for (const auto& [key, said] : words) std::ranges::copy(said, std::back_inserter(timelines[key]));
  }
  for (auto& [key, timeline] : timelines) {
    for (const Batch& batch : table.batches) {
      if (batch.snapshot && std::ranges::count(timeline, batch.id, &Observation::batch_id) == 0) {
        timeline.push_back(end_of(batch));
      }
    }
    std::ranges::sort(timeline, {}, &Observation::place);
  }
  return timelines;
}

const Observation* state_before(const std::vector<Observation>& timeline, const Observation& moment) {
  const Observation* state = nullptr;
  for (const Observation& seen : timeline) {
    if (seen.place() < moment.place()) state = seen.deleted ? nullptr : &seen;
  }
  return state;
}

/// Counts the batch's effect on `others`, and returns how many keys are open before the end of its date.
int count_effect(const NaiveTable& others, const Batch& batch, const Keys& erased, Verdict& verdict) {
  Timelines timelines = timelines_of(others, erased);
  const Timelines words = last_words(others, batch, erased).value();
  for (const auto& [key, said] : words) {
    const Observation* before = state_before(timelines[key], said.back());
    if (said.back().deleted) {
      ++verdict.counts[before != nullptr ? "deleted" : "unchanged"];
    } else if (before == nullptr) {
      ++verdict.counts["new"];
    } else {
      ++verdict.counts[same_state(others, before->cells, said.back().cells) ? "unchanged" : "changed"];
    }
  }
  int open = 0;
  for (const auto& [key, timeline] : timelines) {
    if (state_before(timeline, end_of(batch)) == nullptr) continue;
    ++open;
    if (batch.snapshot && !words.contains(key)) ++verdict.counts["deleted"];
  }
  return open;
}

Batch admitted_part(const Offer& offer, Roles dropped) {
  Batch batch = offer.batch;
  batch.has = (batch.has | offer.missing_as_null) & ~dropped;
  std::erase_if(batch.rows, [&](const InputRow& row) {
    return offer.changed_on && !row.cells[kAt].starts_with(date_of(batch.date));
  });
  for (InputRow& row : batch.rows) {
    for (size_t role = 0; role < kRoles; ++role) {
      if (!offer.batch.has[role] || dropped[role]) row.cells[role].clear();
    }
  }
  return batch;
}

Roles columns_due(const NaiveTable& table, int date) {
  Roles due = table.original;
  for (const Batch& batch : table.batches) {
    if (batch.date <= date) due |= batch.has;
  }
  return due;
}

}  // namespace

std::string date_of(int day) { return day == kOpen ? "9999-12-31" : std::format("2024-01-{:02}", day); }

int day_in(const std::string& time) { return std::stoi(time.substr(8, 2)); }

Roles NaiveTable::columns() const { return columns_due(*this, kOpen); }

int NaiveTable::import_date() const {
  int date = 0;
  for (const FlatRow& row : imported) date = std::max(date, row.end == kOpen ? row.start : row.end + 1);
  return date;
}

std::vector<FlatRow> NaiveTable::rows(const Keys& erased) const {
  std::vector<FlatRow> rows;
  for (const auto& [key, timeline] : timelines_of(*this, erased)) {
    std::map<int, const Observation*> days;
    std::set<int> splits;
    for (const Observation& seen : timeline) {
      days[day_in(seen.instant)] = &seen;
      if (seen.splits) splits.insert(day_in(seen.instant));
    }
    bool open = false;
    for (const auto& [day, seen] : days) {
      if (open && !seen->deleted && !splits.contains(day) &&
          same_state(*this, rows.back().cells, seen->cells)) {
        rows.back().cells = seen->cells;
        continue;
      }
      if (open) rows.back().end = day - 1;
      open = !seen->deleted;
      if (open) rows.push_back({key, seen->cells, day});
    }
  }
  return rows;
}

std::vector<std::pair<Key, Cells*>> NaiveTable::all_cells() {
  std::vector<std::pair<Key, Cells*>> all;
  all.reserve(imported.size());
  for (FlatRow& row : imported) all.emplace_back(row.key, &row.cells);
  for (Batch& batch : batches) {
    for (InputRow& row : batch.rows) all.emplace_back(row.key, &row.cells);
  }
  return all;
}

Verdict NaiveTable::merge(const Offer& offer, const Keys& erased) {
  const Batch batch = admitted_part(offer, dropped);
  const std::optional<Timelines> words = meaning_of(*this, batch, erased);
  const auto old = std::ranges::find(batches, batch.id, &Batch::id);
  if (old != batches.end() && old->date == batch.date && old->snapshot == batch.snapshot &&
      old->has == batch.has && words == meaning_of(*this, *old, erased)) {
    return {.replay = true};
  }
  NaiveTable others = *this;
  std::erase_if(others.batches, [&](const Batch& other) { return other.id == batch.id; });

  Verdict verdict;
  const auto refuse_if = [&](bool fault, const char* remedy) {
    if (fault) verdict.remedies.emplace_back(remedy);
  };
  refuse_if(!words, "--sequence");
  refuse_if(old != batches.end() && !offer.replace, "--replace");
  refuse_if(batch.date < import_date() && !offer.backfill, "--backfill");
  refuse_if((batch.has & ~columns()).any() && !offer.add_columns, "--add-columns");
  refuse_if((columns_due(others, batch.date) & ~batch.has).any(), "--missing-as-null");
  const int open = words ? count_effect(others, batch, erased, verdict) : 0;
  const int lacking = verdict.counts["deleted"];
  const bool suspect = batch.rows.empty() || (lacking > 100 && lacking * 100 > open);
  refuse_if(batch.snapshot && suspect && !offer.allow_deletes, "--allow-deletes");
  if (!verdict.remedies.empty()) return verdict;
  *this = std::move(others);
  batches.push_back(batch);
  return verdict;
}

void NaiveTable::drop(Role role) {
  dropped.set(role);
  original.reset(role);
  for (Batch& batch : batches) batch.has.reset(role);
  for (const auto& [key, cells] : all_cells()) (*cells)[role].clear();
}

}  // namespace zipper::model
