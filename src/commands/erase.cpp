#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "commands/commands.hpp"
#include "formats/input.hpp"
#include "store/directory.hpp"
#include "table/erasure.hpp"
#include "table/scan.hpp"
#include "wide/state/eraser.hpp"

namespace zipper {
namespace {

Schema offered_by(const Input& input) {
  Schema schema;
  for (const InputColumn& column : input.columns()) schema.push_back({column.name, {}});
  return schema;
}

/// A bare list of keys has no header, and its first line may not even pass for one.
std::unique_ptr<Input> open_keys(Cluster& cluster, InputOptions options, const Contents& contents) {
  const Names key = Shape(contents).key_names;
  const InputContext context{
      .table_columns = key, .key = key, .timezone = contents.settings.timezone, .allow_rejects = false};
  std::unique_ptr<Input> input;
  const auto is_named = [&](const std::string& name) {
    return find_field(offered_by(*input), name).has_value();
  };
  const std::optional<Error> error = cluster.attempt([&] { input = Input::open(cluster, options, context); });
  const bool is_bare = error || (input->columns().size() == key.size() && !input->columns()[0].type &&
                                 std::ranges::none_of(key, is_named));
  if (is_bare && options.names.empty()) options.names = key;
  return is_bare ? Input::open(cluster, options, context) : std::move(input);
}

void propose_from_file(Cluster& cluster, const InputOptions& options, const Contents& contents,
                       ErasedKeys& erased) {
  const std::unique_ptr<Input> input = open_keys(cluster, options, contents);
  if (input->columns().empty()) return;
  std::vector<Wanted> wanted;
  for (const size_t column : key_columns(contents)) {
    const std::optional<size_t> found = find_field(offered_by(*input), contents.columns[column].name);
    if (!found) {
      fail(Exit::refused, "{} lacks the key column {}; give it a header that names it",
           printable(input->name()), quote(contents.columns[column].name));
    }
    wanted.push_back({*found, contents.columns[column].type});
  }
  input->start(wanted);
  while (const std::optional<InputRows> rows = input->next()) {
    for (size_t part = 0; part < wanted.size(); ++part) {
      for (size_t row = 0; row < rows->origin.size(); ++row) {
        if (!rows->values[part].is_null(row)) continue;
        input->refuse(rows->origin.values<Origin>()[row], wanted[part].column, std::nullopt,
                      "is not a key; remove the row");
      }
    }
    erased.propose(rows->values);
  }
}

void propose(Cluster& cluster, const Erase& command, const Version& all, ErasedKeys& erased) {
  const Contents& contents = all.contents;
  if (!command.keys.empty()) {
    const Chunk keys = parse_keys(contents, command.keys);
    if (cluster.is_root()) erased.propose(keys);
  } else if (command.where.empty()) {
    propose_from_file(cluster, command.keys_file, contents, erased);
  } else {
    const auto [name, value] = parse_condition(command.where, "--where");
    const TableColumn& column = contents.columns[require_field(contents.schema(), name, "--where")];
    parse_value(value, column.type, column.name);
    propose_where(cluster, all, column.id, value, erased);
  }
}

Outcome describe(const Cluster& cluster, int64_t keys, int64_t rows) {
  if (keys > 0 && rows == 0)
    cluster.note("warning: no stored row matched; check the spelling. Later rows that match are dropped");
  return {std::format("erased {}, with {} in the kept files", count_of(keys, "more key"),
                      count_of(rows, "stored row")),
          "",
          {{"keys", keys}, {"rows", rows}}};
}

Outcome erase_from_state(Transaction& transaction, const std::string& where) {
  Cluster& cluster = transaction.cluster();
  Version next = transaction.base();
  const WideTable table(job_of(next.contents));
  const auto [name, value] = where.empty() ? Pairs::value_type() : parse_condition(where, "--where");
  const Schema erasable = Eraser::erasable_columns(table);
  const std::optional<size_t> column = find_field(erasable, name);
  if (!column || value.empty()) {
    fail(Exit::usage, "erase from the state of 'zipper {}' with --where COL=VALUE, where COL is one of {}",
         next.contents.kind, join(names_of(erasable)));
  }
  const Field& field = erasable[*column];
  cluster.meter().phase("erase");
  choose_salt(cluster, next.ledger);
  Eraser eraser(cluster, table, next);
  eraser.propose(field.name, parse_value(value, field.type, field.name));
  const int64_t keys = eraser.share();
  const int64_t rows = keys > 0 ? eraser.remove(transaction, next) : 0;
  if (keys > 0) transaction.commit(next, "erase by " + field.name);
  transaction.sweep_all();
  return describe(cluster, keys, rows);
}

}  // namespace

Outcome run(Cluster& cluster, const Erase& command) {
  const bool from_file = !command.keys_file.paths.empty() || command.keys_file.batches;
  if ((command.keys.empty() ? 0 : 1) + (from_file ? 1 : 0) + (command.where.empty() ? 0 : 1) != 1) {
    fail(Exit::usage, "say which keys to erase in one way: KEY..., --keys FILE or --where COL=VALUE");
  }
  return change_table(cluster, command.table, Transaction::Mode::change, command.dry_run,
                      [&](Transaction& transaction) {
                        Version next = transaction.base();
                        if (is_wide(next.contents)) return erase_from_state(transaction, command.where);
                        cluster.meter().phase("erase");
                        choose_salt(cluster, next.ledger);
                        ErasedKeys erased(cluster, next);
                        const Version all = load_all_segments(cluster, next);
                        propose(cluster, command, all, erased);
                        const int64_t keys = erased.share(cluster);
                        const int64_t rows = keys > 0 ? remove_erased(transaction, all, erased, next) : 0;
                        if (keys > 0 && !command.dry_run) {
                          erased.save(transaction, next.ledger);
                          transaction.commit(next, "erase " + count_of(keys, "key"));
                        }
                        transaction.sweep_all();
                        return describe(cluster, keys, rows);
                      });
}

}  // namespace zipper
