#include "commands/ingest/binding.hpp"

#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/arguments.hpp"
#include "table/shape.hpp"

namespace zipper {
namespace {

std::string quoted_list(const Names& names) {
  Names quoted;
  for (const std::string& name : names) quoted.push_back(quote(name));
  return std::format("column{} {}", names.size() == 1 ? "" : "s", join(quoted));
}

class Binder {
 public:
  Binder(const Input& input, const IngestPlan& plan, Version& version)
      : input_(input),
        plan_(plan),
        version_(version),
        contents_(version.contents),
        settings_(version.contents.settings),
        creating_(contents_.columns.empty()),
        first_new_(contents_.columns.size()),
        offered_(offered_columns(input)) {
    for (size_t index = 0; index < offered_.size(); ++index)
      by_name_.emplace(fold_name(offered_[index].name), index);
    if (!settings_.delete_when.empty())
      delete_column_ = parse_condition(settings_.delete_when, "--delete-when").first;
  }

  Binding bind() {
    if (creating_ && offered_.empty())
      fail(Exit::refused, "{} names no columns, so it cannot start a table{}", printable(input_.name()),
           plan_.input.source.empty()
               ? ""
               : "; check that its changes are to --source " + quote(plan_.input.source));
    refuse_missing_header();
    if (plan_.flat != nullptr) bind_dates();
    add_new_columns();
    if (creating_) choose_key();
    check_options();
    if (plan_.option_prefix.empty()) check_slips();
    bind_table_columns();
    if (plan_.flat == nullptr && !offered_.empty()) bind_controls();
    return std::move(binding_);
  }

 private:
  std::optional<size_t> find_offered(std::string_view name) const {
    const auto found = by_name_.find(fold_name(name));
    return found != by_name_.end() ? std::optional(found->second) : std::nullopt;
  }

  size_t want(size_t column, std::optional<Type> type = {}) {
    const InputColumn& offered = input_.columns()[column];
    if (!offered.unreadable.empty()) {
      fail(Exit::refused, "{}: the column {} {}; leave it out with --skip {}", printable(input_.name()),
           quote(offered.name), offered.unreadable, printable(offered.name));
    }
    binding_.wanted.push_back({column, type});
    return binding_.wanted.size() - 1;
  }

  /// A first line that names none of the expected columns, and holds a number, is a row.
  void refuse_missing_header() const {
    const Names expected = creating_ ? plan_.settings.key : names_of(contents_.schema());
    const auto is_value = [](const InputColumn& column) { return !column.type && is_number(column.name); };
    if (std::ranges::any_of(expected,
                            [&](const std::string& name) { return find_offered(name).has_value(); }) ||
        std::ranges::none_of(input_.columns(), is_value)) {
      return;
    }
    fail(Exit::refused,
         "{} has no header that names {}, and starts with {}; name its columns with --{}names, or for a Hive "
         "or Sqoop file say --{}format hive",
         printable(input_.name()), quote(expected[0]), quote(join(names_of(offered_))), plan_.option_prefix,
         plan_.option_prefix.empty() ? "input-" : plan_.option_prefix);
  }

  void bind_dates() {
    const auto date_column = [&](const std::string& name, std::string_view option) {
      if (const std::optional<size_t> column = find_offered(name)) return want(*column);
      const Names names = names_of(offered_);
      fail(Exit::refused, "{} has no column {}; name the one that it has with {}. Its columns are {}{}",
           printable(input_.name()), quote(name), option, printable(join(names)), suggest(name, names));
    };
    binding_.start = date_column(plan_.flat->start_column, "--start-column");
    binding_.end = date_column(plan_.flat->end_column, "--end-column");
  }

  bool is_left_out(const std::string& name) const {
    const bool is_date = plan_.flat != nullptr && (same_name(name, plan_.flat->start_column) ||
                                                   same_name(name, plan_.flat->end_column));
    return is_date || has_name(settings_.skip, name) ||
           (!delete_column_.empty() && same_name(name, delete_column_));
  }

  std::optional<Type> declared_type(std::string_view name) const {
    for (const auto& [column, type] : plan_.settings.types) {
      if (same_name(column, name)) return parse_type(type);
    }
    return std::nullopt;
  }

  void add_new_columns() {
    std::set<std::string> known;
    for (const TableColumn& column : contents_.columns) known.insert(fold_name(column.name));
    Names unasked;
    for (const InputColumn& column : input_.columns()) {
      const std::string& name = column.name;
      if (known.contains(fold_name(name)) || is_left_out(name)) continue;
      if (column.from_path && !declared_type(name) && !has_name(plan_.settings.key, name) &&
          !same_name(name, settings_.sequence))
        continue;
      if (same_name(name, kStartName) || same_name(name, kEndName)) {
        fail(Exit::refused,
             "{} has the column {}, a name that zipper gives to its own dates; use 'zipper import' "
             "for a zipper table, or else --{}rename {}:NEW_NAME or --skip {}",
             printable(input_.name()), quote(name), plan_.option_prefix, name, name);
      }
      unasked.push_back(name);
      const Type type = declared_type(name).value_or(column.type.value_or(Kind::string));
      contents_.columns.push_back({version_.ledger.next_column++, name, type, !creating_});
    }
    if (!creating_ && !unasked.empty() && !plan_.options.add_columns) refuse_new(unasked);
  }

  [[noreturn]] void refuse_new(const Names& names) const {
    Names absent;
    for (size_t i = 0; i < first_new_; ++i) {
      if (!find_offered(contents_.columns[i].name)) absent.push_back(contents_.columns[i].name);
    }
    const std::string renaming =
        absent.empty() ? ""
                       : std::format(". It lacks the {}: map another name with --rename {}:{}",
                                     quoted_list(absent), printable(names[0]), printable(absent[0]));
    fail(Exit::refused,
         "{} has the new {}; store what is new with --add-columns, or leave it out with --skip {}{}",
         printable(input_.name()), quoted_list(names), printable(join(names, ",")), renaming);
  }

  void choose_key() {
    const Schema schema = contents_.schema();
    for (const std::string& name : plan_.settings.key) {
      const TableColumn& column = contents_.columns[require_field(schema, name, "--key")];
      if (contents_.is_key(column)) fail(Exit::usage, "--key names {} twice", quote(name));
      require_key_type(column);
      contents_.key.push_back(column.id);
    }
  }

  /// Only options that this command was given are checked: a remembered name may have gone with its column. A
  /// flat table is spared too, as in a rewrite they may name a column that only the batch has.
  void check_options() const {
    const Schema schema = contents_.schema();
    const TableOptions& given = plan_.settings;
    for (const TableColumn& column : contents_.columns) {
      if (is_left_out(column.name)) {
        fail(Exit::usage,
             "{} is a column of the table, and so cannot serve --skip or --delete-when; remove it with "
             "'zipper alter --drop'",
             quote(column.name));
      }
      if (const std::optional<Type> type = declared_type(column.name); type && *type != column.type) {
        fail(Exit::usage, "the column {} has the type {}, not {}; change it with 'zipper alter --type {}:{}'",
             quote(column.name), type_name(column.type), type_name(*type), printable(column.name),
             type_name(*type));
      }
    }
    if (plan_.flat != nullptr && plan_.options.add_columns) return;
    for (const auto& [name, type] : given.types) {
      if (!is_left_out(name)) require_field(schema, name, "--type");
    }
    if (given.sequence && !settings_.sequence.empty())
      require_field(schema, settings_.sequence, "--sequence");
    const Names key = Shape(contents_).key_names;
    const auto require_value_column = [&](const std::string& name, std::string_view option) {
      if (is_left_out(name)) return;
      require_field(schema, name, option);
      if (has_name(key, name))
        fail(Exit::usage, "{} cannot name {}, which is part of the key", option, quote(name));
    };
    for (const std::string& name : given.ignore ? settings_.ignore : Names())
      require_value_column(name, "--ignore");
    for (const std::string& name : plan_.options.missing_as_null)
      require_value_column(name, "--missing-as-null");
  }

  /// A slip in one of these names would store the very column that was to stay out, or to be renamed.
  void check_slips() {
    const Names all = names_of(contents_.schema());
    const std::span<const std::string> added = std::span(all).subspan(first_new_);
    const auto check = [&](const std::string& name, std::string_view option) {
      if (added.empty() || trim(name).empty() || find_offered(name)) return;
      const std::string problem =
          std::format("{} names {}, which {} lacks", option, quote(name), printable(input_.name()));
      if (const std::string hint = suggest(name, added); !hint.empty())
        fail(Exit::usage, "{}{}", problem, hint);
      binding_.notes.push_back(problem);
    };
    for (const std::string& name : plan_.settings.skip) check(name, "--skip");
    if (plan_.settings.delete_when && plan_.flat == nullptr) check(delete_column_, "--delete-when");
    for (const auto& [from, to] : plan_.input.rename) {
      if (!find_offered(to)) check(from, "--rename");
    }
  }

  static bool has(const Batch& batch, const TableColumn& column) {
    return std::ranges::count(batch.added_columns, column.id) > 0;
  }

  /// An added column may be absent from batches dated before it.
  bool may_be_absent(const TableColumn& column) const {
    return column.added && std::ranges::none_of(plan_.others, [&](const Batch& batch) {
             return batch.date <= plan_.batch.date && has(batch, column);
           });
  }

  std::optional<Binding::Guess> guess_for(size_t index, size_t offered) const {
    const TableColumn& column = contents_.columns[index];
    if (index < first_new_ || input_.columns()[offered].type || declared_type(column.name))
      return std::nullopt;
    if (contents_.is_key(column)) return {{index, {Kind::int64, Kind::date}, true}};
    if (has_name(settings_.effective, column.name))
      return {{index, {Kind::date, Kind::timestamp, Kind::int64}, false}};
    if (same_name(column.name, settings_.sequence))
      return {{index, {Kind::int64, Kind::date, Kind::timestamp}, false}};
    return std::nullopt;
  }

  void bind_table_columns() {
    Names missing;
    for (size_t index = 0; index < contents_.columns.size(); ++index) {
      const TableColumn& column = contents_.columns[index];
      const std::optional<size_t> offered = find_offered(column.name);
      const bool declared_null = has_name(plan_.options.missing_as_null, column.name);
      if (column.added && (offered || declared_null)) binding_.added_columns.push_back(column.id);
      if (!offered) {
        if (!declared_null && !offered_.empty() && !may_be_absent(column)) {
          const bool lacked_it_before = column.added && plan_.same_id && !has(*plan_.same_id, column);
          (lacked_it_before ? binding_.missing_unless_rerun : missing).push_back(column.name);
        }
        binding_.sources.emplace_back();
      } else if (const std::optional<Binding::Guess> guess = guess_for(index, *offered)) {
        binding_.guesses.push_back(*guess);
        binding_.sources.emplace_back(want(*offered));
      } else {
        binding_.sources.emplace_back(want(*offered, column.type));
      }
    }
    if (!missing.empty()) refuse_missing(input_, contents_, missing);
  }

  void bind_controls() {
    const Schema schema = contents_.schema();
    for (const std::string& name : settings_.effective) {
      if (input_.is_change_log() || plan_.batch.kind == BatchKind::snapshot) break;
      if (!find_offered(name) && find_field(schema, name)) continue;  // It is NULL in this batch.
      binding_.effective.push_back(want(require_field(offered_, name, "--effective")));
    }
    for (const std::string& name : plan_.options.changed_on) {
      binding_.changed_on.push_back(want(require_field(offered_, name, "--changed-on")));
    }
    if (const std::optional<size_t> column = find_offered(delete_column_);
        column && !delete_column_.empty()) {
      binding_.delete_when = want(*column);
    }
  }

  const Input& input_;
  const IngestPlan& plan_;
  Version& version_;
  Contents& contents_;
  const Settings& settings_;
  bool creating_;
  size_t first_new_;
  Schema offered_;
  std::map<std::string, size_t> by_name_;
  std::string delete_column_;
  Binding binding_;
};

}  // namespace

Binding bind_columns(const Input& input, const IngestPlan& plan, Version& version) {
  return Binder(input, plan, version).bind();
}

void refuse_missing(const Input& input, const Contents& contents, const Names& names) {
  const Names key = Shape(contents).key_names;
  if (std::ranges::any_of(names, [&](const std::string& name) { return has_name(key, name); })) {
    fail(Exit::refused,
         "{} lacks the {}, and the key is {}; map another name with --rename FILE_NAME:TABLE_NAME",
         printable(input.name()), quoted_list(names), printable(join(key, ",")));
  }
  fail(Exit::refused, "{} lacks the {}; if the source really has no value there, say --missing-as-null {}",
       printable(input.name()), quoted_list(names), printable(join(names, ",")));
}

void require_key_type(const TableColumn& column) {
  if (!column.type.is_integer() && column.type.kind != Kind::string && column.type.kind != Kind::date) {
    fail(Exit::refused,
         "a key is made of integers, strings and dates, and {} would be a {}; say --type {}:int64 or "
         "{}:string",
         quote(column.name), type_name(column.type), printable(column.name), printable(column.name));
  }
}

}  // namespace zipper
