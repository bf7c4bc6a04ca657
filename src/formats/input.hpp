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

/// What the command knows that a reader may need.
struct InputContext {
  Names table_columns;    ///< In order. They name a `hive` file's columns when `--names` does not.
  Names key;              ///< For change logs, and for telling a header from a title.
  Names missing_as_null;  ///< Columns that some of the files may lack.
  std::string timezone;
  std::string option_prefix;  ///< `old-` where the options in messages are spelled `--old-format` and so on.
  bool allow_rejects = true;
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

  /// Collective. Starts reading this rank's share, from its beginning if called again.
  virtual void start(std::vector<Wanted> wanted) = 0;
  /// The next rows of this rank's share, about `Cluster::chunk_bytes` of them, in input order; nothing at its
  /// end. A bad row throws an `InputError`, or is set aside under `--rejects`.
  virtual std::optional<InputRows> next() = 0;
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

}  // namespace zipper
