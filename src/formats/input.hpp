#pragma once

// Rows from any input, each rank reading its own share.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "column/column.hpp"
#include "column/parse.hpp"
#include "zipper/options.hpp"

namespace zipper {

/// Where a row came from: the file's index and a place in it. It rises through the input, is the same at any
/// rank count, and any rank can turn it back into a file and line.
using Origin = int64_t;

struct InputColumn {
  std::string name;          ///< Trimmed, and after `--rename`.
  std::optional<Type> type;  ///< Nothing where the file holds text.
  bool zoned = false;        ///< A `timestamp` that the file holds in UTC.
  std::string unreadable;    ///< Why it cannot be read, such as "is nested"; else empty.
  bool from_path = false;    ///< From a `NAME=VALUE` directory, not from the files.
};

/// Whole lines of a text file: the bytes from `begin` up to `end`.
struct FileRange {
  std::string path;
  int64_t begin = 0;
  int64_t end = 0;
};

/// The data files at or under `paths`, whole and in a fixed order. Any one rank may call it. A path that does
/// not exist is refused.
std::vector<FileRange> list_files(const Names& paths);

/// For a file that is still growing: `range` cut back to its last complete record, and so perhaps empty. A
/// file that cannot be read in parts (typed, compressed or not in UTF-8) stays whole. Any one rank may call
/// it.
FileRange complete_lines(FileRange range, const InputOptions& options);

/// What the command knows that a reader may need.
struct InputContext {
  Names table_columns;    ///< In order. They name a `hive` file's columns when `--names` does not.
  Names key;              ///< For change logs, and for telling a header from a title.
  Names missing_as_null;  ///< Columns that some of the files may lack.
  std::string timezone;
  std::string option_prefix;  ///< `old-` where the options in messages are spelled `--old-format` and so on.
  bool allow_rejects = true;
  bool append_rejects = false;  ///< The rows that the file of `--rejects` already holds stay.
  /// Other columns that options name. JSON is searched to its end for these, the key and the table's columns,
  /// so that `columns` has them even if the first records do not.
  Names named_columns;
  /// If given, the only columns of JSON, in this order, whether or not any record has them. A dot steps into
  /// a nested object: `page.page_id`. A member that other paths step into reads as `{}`, which tells that it
  /// is there.
  Names json_paths;
  /// If given, these are read in place of `InputOptions::paths`. A header is still taken from the file's
  /// start, and lines are counted from there. The same on every rank.
  std::vector<FileRange> ranges;
};

/// A column to read. The same column may be wanted twice.
struct Wanted {
  size_t column;
  /// Nothing asks for it as the file holds it: text as `string`, and a zoned time in UTC.
  std::optional<Type> type;
};

struct InputRows {
  Chunk values;   ///< One column for each `Wanted`.
  Column origin;  ///< int64

  // For change logs only. An update that changes the key gives two rows, the delete first.
  Column event_time;  ///< int64 microseconds in UTC; NULL for a bootstrap row.
  Column position;    ///< int64 that rises along the source's log; NULL where the record has none.
  Column operation;   ///< int32 `Operation`
};

enum class Operation : int32_t { insert, update, remove };

class Input {
 public:
  /// Collective. Lists the files, tells their format and finds their columns.
  static std::unique_ptr<Input> open(Cluster& cluster, const InputOptions& options, InputContext context);
  virtual ~Input() = default;

  /// The same on every rank. Empty for an input that names none, such as JSON lines with no record.
  virtual const std::vector<InputColumn>& columns() const = 0;
  virtual bool is_change_log() const = 0;
  virtual const ValueRules& rules() const = 0;
  /// The first file, for messages about the input as a whole.
  virtual std::string name() const = 0;
  /// The spelling of an open end that the first file records, as typed files from zipper do; else empty.
  virtual std::string open_end() const = 0;

  /// Collective. Starts reading this rank's share, from its beginning if called again.
  virtual void start(std::vector<Wanted> wanted) = 0;
  /// The next rows of this rank's share, about half of `Cluster::chunk_bytes`, in input order; nothing at its
  /// end. A bad row throws an `InputError`, or is set aside under `--rejects`.
  virtual std::optional<InputRows> next() = 0;
  /// True where `seek` works: for one flat HDF5 file.
  virtual bool can_seek() const = 0;
  /// After `start`, on this rank alone. `next` then returns the rows from `first` up to `end`, whoever's
  /// share they are. Origins there count rows.
  virtual void seek(Origin first, Origin end) = 0;
  /// The share of this rank's input that `next` has passed, from 0 to 1.
  virtual double progress() const = 0;
  /// Collective. True if some rank has met a column that `columns` lacked, as JSON allows. `columns` then has
  /// it at the end, and the caller must start again.
  virtual bool found_more_columns() = 0;

  /// Refuses a row that this rank read: throws "FILE, line N, column C: 'VALUE' PROBLEM", or under
  /// `--rejects` sets the row aside and returns, and the caller drops it. An empty `value` is shown as such,
  /// and a missing one as NULL.
  virtual void refuse(Origin origin, size_t column, std::optional<std::string_view> value,
                      const std::string& problem) = 0;
  /// "FILE, line N" or "FILE, row N", on any rank. It may read the file again.
  virtual std::string locate(Origin origin) const = 0;

  /// Collective. Writes the rejects, and returns counts over all ranks, such as "rejected" and "ddl".
  virtual std::map<std::string, int64_t> finish() = 0;
};

/// The names of an input's columns, to search with `find_field`.
Schema offered_columns(const Input& input);

}  // namespace zipper
