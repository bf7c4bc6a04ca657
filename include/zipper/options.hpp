#pragma once

// The options that several commands share. Each field is the command-line option of the same name and takes
// the same text; an empty field means "not given". This header needs neither MPI nor Arrow.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace arrow {
class RecordBatch;
class RecordBatchReader;
}  // namespace arrow

namespace zipper {

using Names = std::vector<std::string>;
using Pairs = std::vector<std::pair<std::string, std::string>>;

/// Where rows come from, and how they are spelled.
struct InputOptions {
  Names paths;  ///< Files, or directories of files.
  /// In place of `paths`: this rank's rows. Every rank gives a reader, all with one schema.
  std::shared_ptr<arrow::RecordBatchReader> batches;
  std::string format;
  std::string delimiter;
  std::string encoding;
  std::optional<std::string> null_text;  ///< `--null`
  Names names;
  Pairs rename;  ///< The input's name, then the table's.
  std::string source;
  std::string zero_dates;  ///< `refuse` or `null`.
  std::string date_order;  ///< `ymd`, `dmy` or `mdy`.
  bool decimal_comma = false;
  std::string rejects;
  std::optional<int64_t> max_rejects;
};

/// Where rows go. With neither `path` nor `sink`, rank 0 prints them to standard output.
struct OutputOptions {
  std::string path;  ///< A file, or with a final `/` a directory of parts.
  /// In place of `path`: called on each rank with that rank's rows.
  std::function<void(const std::shared_ptr<arrow::RecordBatch>&)> sink;
  std::string format;
  std::string delimiter;  ///< `--output-delimiter`
  bool dates_as_text = false;
  std::string partition_by;  ///< `NAME=COLUMN`
  bool sort = false;
};

/// What a table remembers. A field that is not given keeps its remembered value; `skip` adds to it.
struct TableOptions {
  Names key;
  Pairs types;  ///< Column, then type.
  std::optional<Names> effective;
  std::optional<std::string> sequence;
  std::optional<Names> ignore;
  Names skip;
  std::optional<std::string> delete_when;  ///< `COLUMN=VALUE`
  std::string timezone;
  std::string open_end;
  std::string retain;  ///< Such as `14d`, `12h`, `30m` or `0s`; a bare number counts days.
};

/// What one batch is.
struct BatchOptions {
  std::string date;
  std::string id;  ///< `--batch`
  bool replace = false;
  bool snapshot = false;
  bool allow_deletes = false;
  bool backfill = false;
  bool add_columns = false;
  Names changed_on;
  Names missing_as_null;
};

/// How a flat zipper table is laid out.
struct FlatOptions {
  std::string start_column = "start_date";
  std::string end_column = "end_date";
  bool half_open = false;
  bool repair = false;
};

}  // namespace zipper
