#include "model/source.hpp"

#include <algorithm>
#include <format>

namespace zipper::model {
namespace {

constexpr int kManyKeys = 1500;

Names names_of(const NaiveTable& table, Roles roles) {
  Names names;
  for (size_t role = 0; role < kRoles; ++role) {
    if (roles[role]) names.push_back(table.names[role]);
  }
  return names;
}

std::string joined(const Names& names) {
  std::string text;
  for (const std::string& name : names) text += "," + name;
  return text.substr(1);
}

}  // namespace

Source::Source(uint64_t seed)
    : random_(seed),
      keys_(one_in(60) ? kManyKeys : 2 + below(9)),
      days_(pick<int>({3, 6, 20})),
      snapshots_in_ten_(pick<int>({0, 3, 5, 9})),
      integer_id_(one_in(2)) {
  if (one_in(3)) key_columns_.emplace_back("born");
  if (one_in(2)) {
    std::tie(zone_, zone_hours_) =
        pick<std::pair<std::string, int>>({{"Asia/Shanghai", 8}, {"America/New_York", -5}});
  }
}

Key Source::key_numbered(int number) const {
  const bool composite = key_columns_.size() > 1;
  const int id = (composite ? number / 2 : number) - 1;
  return std::format("{}{}{}", integer_id_ ? "" : "键", id,
                     composite ? std::format(",1969-12-3{}", number % 2) : "");
}

NaiveTable Source::empty_table() {
  NaiveTable table{
      .effective = one_in(2), .sequence = one_in(2), .id_type = integer_id_ ? "int64" : "string"};
  for (const Role role : {kText, kNumber, kSeen, kAt, kSequence}) table.original.set(role);
  if (!one_in(4)) table.ignored.set(kSeen).set(kAt).set(kSequence);
  return table;
}

Cells Source::cells(const NaiveTable& table, int date) {
  Cells cells;
  cells[kText] = pick<std::string>({"a", "a", "a", "李四", "", "\"\""});
  if (one_in(4))
    cells[kNumber] = std::to_string(below(2)) + (table.number_type == "decimal(6,1)" ? ".0" : "");
  if (table.number_type == "string" && one_in(keys_ * 15)) cells[kNumber] = "many";
  cells[kSeen] = std::to_string(below(2));
  if (!one_in(4)) {
    cells[kAt] =
        date_of(one_in(2) ? date : day()) + pick<std::string>({" 00:00:00", " 09:30:00", " 23:59:59"});
  }
  if (table.sequence) cells[kSequence] = pick<std::string>({"", "-1", "9", "10"});
  for (const Role role : {kExtra, kOther}) cells[role] = one_in(3) ? "e" : "";
  return cells;
}

std::vector<FlatRow> Source::flat_rows(const NaiveTable& table) {
  std::vector<FlatRow> rows;
  for (int number = 0; number < keys_; ++number) {
    for (int start = day(); start < 3 + days_ && !one_in(5); start = rows.back().end + 1 + below(3) / 2) {
      const Key key = key_numbered(number);
      Cells values = !rows.empty() && one_in(3) ? rows.back().cells : cells(table, start);
      values[kExtra] = values[kOther] = "";
      rows.push_back({key, values, start, one_in(3) ? kOpen : start + below(3)});
    }
  }
  return rows;
}

Batch Source::fresh_batch(const NaiveTable& table, const Keys& erased) {
  Batch batch{.date = day(), .snapshot = below(10) < snapshots_in_ten_, .has = table.columns()};
  batch.id = one_in(2) ? date_of(batch.date) : std::format("b{}", below(12));
  // Most of a snapshot is usually as it was.
  std::map<Key, Cells> known;
  for (const FlatRow& row : table.rows(erased)) {
    if (row.start <= batch.date) known[row.key] = row.cells;
  }
  const int share_in_ten = batch.snapshot ? pick<int>({5, 9, 10}) : pick<int>({1, 3, 7});
  const bool repeats_keys = one_in(keys_ == kManyKeys ? 10 : table.effective || table.sequence ? 2 : 6);
  for (int number = 0; number < keys_; ++number) {
    for (bool more = below(10) < share_in_ten; more; more = repeats_keys && one_in(3)) {
      const Key key = key_numbered(number);
      const bool as_before = known.contains(key) && below(10) < (batch.snapshot ? 7 : 3);
      batch.rows.push_back({key, as_before ? known[key] : cells(table, batch.date), one_in(8)});
    }
  }
  return batch;
}

void Source::perturb(const NaiveTable& table, Batch& batch) {
  const int change = below(8);
  if (change == 0) batch.date = day();
  if (change == 1) batch.snapshot = !batch.snapshot;
  if (batch.rows.empty()) return;
  if (change == 2) batch.rows.pop_back();
  if (change == 3) batch.rows[below(batch.rows.size())].cells = cells(table, batch.date);
  if (change == 4) batch.rows.push_back(pick(batch.rows));
}

Offer Source::offer(const NaiveTable& table, const Keys& erased) {
  const bool again = !table.batches.empty() && one_in(5);
  Offer offer{.batch = again ? pick(table.batches) : fresh_batch(table, erased),
              .replace = !one_in(again ? 2 : 8),
              .allow_deletes = one_in(2),
              .backfill = !one_in(8),
              .add_columns = !one_in(6)};
  Batch& batch = offer.batch;
  if (again) perturb(table, batch);
  offer.changed_on = !batch.snapshot && one_in(8);
  if (one_in(8)) batch.has.set(pick<Role>({kNumber, kExtra, kOther}));
  if (const Role lost = pick<Role>({kText, kExtra, kExtra, kOther}); batch.has[lost] && one_in(4)) {
    batch.has.reset(lost);
    offer.missing_as_null[lost] = table.columns()[lost] && one_in(2);
  }
  // The rules leave open whether a replay needs the first run's consent again, and whether a snapshot that
  // names only deleted and erased keys is empty.
  const auto stays = [&](const InputRow& row) { return !row.deleted && !erased.contains(row.key); };
  if (!batch.rows.empty() && std::ranges::count_if(batch.rows, stays) < 3) offer.allow_deletes = true;
  if (std::ranges::count(table.batches, batch.id, &Batch::id) > 0)
    offer.allow_deletes = offer.backfill = true;
  std::ranges::shuffle(batch.rows, random_);
  return offer;
}

TableOptions Source::settings(const NaiveTable& table) const {
  TableOptions settings{.key = key_columns_,
                        .types = {{"id", table.id_type}, {"at", "timestamp"}, {"n", "int64"}},
                        .skip = names_of(table, table.dropped),
                        .delete_when = "op=D",
                        .timezone = zone_};
  if (key_columns_.size() > 1) settings.types.emplace_back("born", "date");
  if (!table.dropped[kNumber]) settings.types.emplace_back(table.names[kNumber], table.number_type);
  if (table.effective) settings.effective = Names{"at"};
  if (table.sequence) settings.sequence = "n";
  if (table.ignored.any()) settings.ignore = names_of(table, table.ignored);
  return settings;
}

std::string Source::spell_time(const std::string& local) {
  if (local.empty() || zone_.empty() || one_in(3)) return local;
  const int offset_hours = pick<int>({0, 3, -11});
  const int hours = day_in(local) * 24 + std::stoi(local.substr(11, 2)) - zone_hours_ + offset_hours;
  return std::format("{}T{:02}{}{:+03}:00", date_of(hours / 24), hours % 24, local.substr(13), offset_hours);
}

std::string Source::csv(const NaiveTable& table, const Batch& batch) {
  std::string text = std::format("op,{},{}\n", joined(names_of(table, batch.has)), joined(key_columns_));
  for (const InputRow& row : batch.rows) {
    text += row.deleted ? "D," : "U,";
    for (size_t role = 0; role < kRoles; ++role) {
      if (batch.has[role]) text += (role == kAt ? spell_time(row.cells[role]) : row.cells[role]) + ",";
    }
    text += row.key + "\n";
  }
  return text;
}

std::string Source::csv(const NaiveTable& table, const std::vector<FlatRow>& rows) const {
  const Roles columns = table.columns();
  std::string text =
      std::format("{},{},start_date,end_date\n", joined(key_columns_), joined(names_of(table, columns)));
  for (const FlatRow& row : rows) {
    text += row.key;
    for (size_t role = 0; role < kRoles; ++role) {
      if (columns[role]) text += "," + row.cells[role];
    }
    text += std::format(",{},{}\n", date_of(row.start), date_of(row.end));
  }
  return text;
}

BatchOptions options_of(const NaiveTable& table, const Offer& offer) {
  const std::string date = date_of(offer.batch.date);
  return {.date = date,
          .id = offer.batch.id == date ? "" : offer.batch.id,
          .replace = offer.replace,
          .snapshot = offer.batch.snapshot,
          .allow_deletes = offer.allow_deletes && offer.batch.snapshot,
          .backfill = offer.backfill,
          .add_columns = offer.add_columns,
          .changed_on = offer.changed_on ? Names{"at"} : Names{},
          .missing_as_null = names_of(table, offer.missing_as_null)};
}

}  // namespace zipper::model
