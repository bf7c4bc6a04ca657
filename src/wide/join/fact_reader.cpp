#include "wide/join/fact_reader.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "wide/row_check.hpp"

namespace zipper {

FactReader::FactReader(Cluster& cluster, const InputOptions& options, Choices choices)
    : cluster_(cluster), choices_(std::move(choices)) {
  InputContext context{.key = choices_.on, .timezone = choices_.timezone, .named_columns = {choices_.at}};
  for (const auto& [name, type] : choices_.types) context.named_columns.push_back(name);
  input_ = Input::open(cluster, options, std::move(context));
  if (input_->is_change_log()) {
    fail(Exit::refused, "{} is a change log, and facts are plain rows; 'zipper orders' joins change logs",
         printable(input_->name()));
  }
  bind();
}

void FactReader::bind() {
  const Schema offered = offered_columns(*input_);
  std::vector<std::optional<Type>> types(offered.size());
  for (const auto& [name, type] : choices_.types)
    types[require_field(offered, name, "--type")] = parse_type(type);
  schema_.clear();
  wanted_.clear();
  for (size_t index = 0; index < offered.size(); ++index) {
    const InputColumn& column = input_->columns()[index];
    const bool is_named =
        types[index] || has_name(choices_.on, column.name) || same_name(choices_.at, column.name);
    if (has_name(choices_.skip, column.name) || (column.from_path && !is_named)) continue;
    if (!column.unreadable.empty()) {
      fail(Exit::refused, "{}: the column {} {}; leave it out with --skip", printable(input_->name()),
           quote(column.name), column.unreadable);
    }
    // A timestamp has no zone, so one that the file holds in UTC is asked for on the wall clock.
    if (column.zoned && !types[index]) types[index] = Kind::timestamp;
    wanted_.push_back({index, types[index]});
    schema_.push_back({column.name, types[index].value_or(offered[index].type)});
  }
  if (offered.empty()) {
    // JSON lines with no record name no columns.
    for (const std::string& name : choices_.on) schema_.push_back({name, Kind::string});
    if (!has_name(choices_.on, choices_.at)) schema_.push_back({choices_.at, Kind::string});
  }
  key_.clear();
  for (const std::string& name : choices_.on) key_.push_back(require_field(schema_, name, "--on"));
  at_ = require_field(schema_, choices_.at, "--at");
}

bool FactReader::read(AsOfJoin& join) {
  cluster_.meter().phase("read");
  input_->start(wanted_);
  int64_t bytes = 0;
  while (const std::optional<InputRows> rows = input_->next()) {
    RowCheck check(*input_, wanted_, *rows);
    const std::vector<Instant> instants = check.instants(at_);
    const Rows good = check.good_rows();
    std::vector<Day> days(good.size());
    std::ranges::transform(good, days.begin(), [&](Row row) {
      return instants[row] == kNoInstant ? kNoDay : day_of(instants[row]);
    });
    const Chunk facts = take(rows->values, good);
    join.add(facts, facts.select(key_), std::move(days), take(rows->origin, good));
    bytes += static_cast<int64_t>(facts.byte_size());
    cluster_.meter().progress(input_->progress(), std::ssize(facts));
  }
  bytes_ = cluster_.sum(bytes);
  if (!input_->found_more_columns()) return true;
  bind();
  return false;
}

}  // namespace zipper
