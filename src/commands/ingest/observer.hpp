#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/ingest/binding.hpp"
#include "history/clock.hpp"
#include "table/erased_keys.hpp"
#include "table/shape.hpp"

namespace zipper {

/// Turns one rank's input rows into observations with origins. It holds references, and reads the columns'
/// types from `contents` anew for each chunk.
class Observer {
 public:
  struct Tally {
    int64_t rows = 0;
    int64_t other_days = 0;  ///< Left out by `--changed-on`.
    int64_t erased = 0;
    int64_t within_a_day = 0;  ///< Flat rows that began and ended on one day, by the clock.
    /// The spelling of the first open end that is not zipper's own, and its origin.
    std::optional<std::pair<Origin, std::string>> open_end;
  };

  /// `erased` may be null.
  Observer(Input& input, const IngestPlan& plan, const Binding& binding, const Contents& contents,
           const ErasedKeys* erased)
      : input_(input), plan_(plan), binding_(binding), contents_(contents), erased_(erased) {}

  Chunk observe(const InputRows& rows, const Shape& shape);
  const Tally& tally() const { return tally_; }

 private:
  void refuse(Row row, size_t wanted, const std::string& problem);
  Clock clock_for(size_t wanted);
  std::vector<Instant> instants_in(size_t wanted);
  void keep_changed_on();
  Column value_column(size_t index);
  void refuse_null_keys(const Chunk& chunk, const Shape& shape);
  std::vector<int32_t> marks() const;
  std::vector<Instant> instants(const std::vector<int32_t>& marks);
  std::vector<Instant> flat_ends();
  std::vector<Instant> flat_instants();

  Input& input_;
  const IngestPlan& plan_;
  const Binding& binding_;
  const Contents& contents_;
  const ErasedKeys* erased_;
  Tally tally_;
  const InputRows* rows_ = nullptr;
  std::vector<uint8_t> dropped_;
};

}  // namespace zipper
