#pragma once

// One value for each command, to hand to `Session::run`. docs/commands.md describes each field under the
// option of the same name. This header needs neither MPI nor Arrow.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "zipper/options.hpp"

namespace zipper {

/// Creates a table from its first batch.
struct Init {
  std::string table;
  InputOptions input;
  TableOptions settings;
  BatchOptions batch;
  bool dry_run = false;
};

/// Adds a batch to a table.
struct Merge {
  std::string table;
  InputOptions input;
  TableOptions settings;
  BatchOptions batch;
  bool stats = false;
  bool dry_run = false;
};

/// Makes a new flat table from a flat table and a batch.
struct Rewrite {
  InputOptions old;
  FlatOptions flat;
  InputOptions input;
  TableOptions settings;
  BatchOptions batch;
  OutputOptions output;
  bool dry_run = false;
};

/// Creates a table from a flat table.
struct Import {
  std::string table;
  InputOptions old;
  FlatOptions flat;
  TableOptions settings;
  bool dry_run = false;
};

/// Writes a table's rows.
struct Export {
  std::string table;
  std::string as_of;
  bool current = false;
  Names columns;
  std::optional<int64_t> version;
  std::optional<int64_t> since_version;
  std::string open_end;
  OutputOptions output;

  // For the state of `Dau` or `Orders`. Its `output.path` may be the URL of a search index.
  Pairs dimensions;  ///< `--dim`: `users` or `provinces`, then a table or a file.
  std::string on;
  Names count_by;
  std::string sum;
  bool unmatched = false;
};

/// Writes the rows of the given keys, oldest first. A key of N columns takes N values in a row.
struct History {
  std::string table;
  Names keys;
  std::optional<int64_t> version;
  std::string open_end;
  OutputOptions output;
};

/// Reports a table's schema, settings and sizes.
struct Info {
  std::string table;
};

/// Reports a table's versions, its batches and the dates that have none.
struct Log {
  std::string table;
};

/// Verifies a table directory or, when `settings.key` is given, a flat table. Faults end it with
/// `Exit::damaged`.
struct Check {
  InputOptions input;  ///< `paths` holds the table directory or the flat table's files.
  FlatOptions flat;
  TableOptions settings;
};

/// Commits a version without the batches dated after `to`.
struct Rollback {
  std::string table;
  std::string to;
  bool dry_run = false;
};

/// Commits a version equal to an older one.
struct Restore {
  std::string table;
  int64_t version = 0;
  bool dry_run = false;
};

/// Changes a table's schema.
struct Alter {
  std::string table;
  Pairs types;
  Pairs rename;
  Names drop;
  bool dry_run = false;
};

/// Removes keys from every kept version, for good.
struct Erase {
  std::string table;
  Names keys;              ///< As in `History`.
  InputOptions keys_file;  ///< `--keys`
  std::string where;       ///< `COLUMN=VALUE`
  bool dry_run = false;
};

/// Folds a table's segments into one.
struct Compact {
  std::string table;
  bool dry_run = false;
};

/// Deletes the versions that were superseded longer ago than `retain`.
struct Vacuum {
  std::string table;
  std::string retain;
  bool dry_run = false;
};

/// Writes seeded, made-up rows.
struct Generate {
  std::string kind;
  int64_t users = 100'000;
  std::optional<int64_t> day;
  double changed = 0.01;
  int64_t records = 100'000;
  int64_t days = 1;
  int64_t seed = 1;
  std::string open_end;
  OutputOptions output;
};

/// Joins each fact to the state that its key had on its day.
struct Enrich {
  InputOptions facts;
  std::string table;  ///< `--with`
  Names on;
  std::string at;
  std::optional<int64_t> version;
  Names columns;
  Pairs types;
  Names skip;
  std::string timezone;
  std::string open_end;
  OutputOptions output;
};

/// What `Dau` and `Orders` share.
struct WideOptions {
  std::string state;
  InputOptions input;  ///< How the records are spelled. For `Dau`, also where they are.
  std::string timezone;
  std::string retain;
  bool watch = false;  ///< The command then ends only on a failure.
  std::string interval;
  bool dry_run = false;
  Pairs dimensions;      ///< As in `Export`.
  OutputOptions output;  ///< With a path or a sink, all wide rows go there after the commit.
};

/// Adds app logs to the state of daily active users.
struct Dau {
  WideOptions wide;
  Pairs fields;  ///< `--field`: a column, then its path in a record.
  Pairs types;
  std::string page;
  std::string previous_page;
  std::string count;  ///< `devices` or `users`.
};

/// Adds orders and their details to the state of the order wide table.
struct Orders {
  WideOptions wide;
  Names orders;
  Names details;
  Pairs order_columns;  ///< A column, then its type.
  Pairs detail_columns;
  std::string order_source;
  std::string detail_source;
};

using Command = std::variant<Init, Merge, Rewrite, Import, Export, History, Info, Log, Check, Rollback,
                             Restore, Alter, Erase, Compact, Vacuum, Generate, Enrich, Dau, Orders>;

}  // namespace zipper
