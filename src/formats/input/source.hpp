#pragma once

// What `Input` needs of a format that holds typed columns. Listing files, renaming and matching columns,
// converting to the wanted types, rejects and progress are `Input`'s business.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/input.hpp"

namespace zipper {

class HeldBatches;

/// What one rank reads of one file.
struct SourceRequest {
  /// The requests of all ranks tile the file's rows. A format that cannot start just anywhere reads each row
  /// group or stripe whose middle row is in this range.
  int64_t first_row = 0;
  int64_t end_row = 0;
  /// Indexes into `Source::columns`: rising, distinct, readable, and at least one.
  std::vector<size_t> columns;
  int64_t chunk_bytes = 0;
  /// For a value that zipper's type cannot hold, with the file's row and column, from 0. `problem` continues
  /// a sentence that began with the quoted value. It throws, or else `Input` drops the row, whatever it
  /// holds.
  std::function<void(int64_t row, size_t column, const std::string& value, const std::string& problem)>
      refuse;
};

/// Consecutive rows of a file.
struct SourceRows {
  Chunk values;  ///< The requested columns, of the types that `Source::columns` gave. Zoned times are in UTC.
  int64_t first_row = 0;  ///< In the file, from 0.
};

/// One open file on one rank. Nothing here is collective. A damaged file throws `Exit::refused`, naming it.
class Source {
 public:
  virtual ~Source() = default;

  /// With the file's own names. Each has a `type`, or is `unreadable`.
  virtual const std::vector<InputColumn>& columns() const = 0;
  virtual int64_t row_count() const = 0;
  /// The spelling of an open end that the file records; else empty.
  virtual std::string open_end() const { return {}; }

  /// Called at most once, but for flat HDF5.
  virtual void start(SourceRequest request) = 0;
  /// About `chunk_bytes` of rows, in the file's order; nothing at the end of the request.
  virtual std::optional<SourceRows> next() = 0;
};

std::unique_ptr<Source> open_parquet(const std::string& path);
std::unique_ptr<Source> open_orc(const std::string& path);
std::unique_ptr<Source> open_flat_hdf5(const std::string& path);

/// This rank's own rows. `row_count` may be a guess, and a request's range is ignored.
std::unique_ptr<Source> open_batches(HeldBatches& batches);

}  // namespace zipper
