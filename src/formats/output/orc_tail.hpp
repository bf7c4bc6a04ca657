#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace zipper {

/// Makes one ORC file's tail from the tails of several files of one schema, whose stripes have been laid end
/// to end. The ORC library has no call for this; the field numbers are those of the format's
/// `orc_proto.proto`.
class OrcTail {
 public:
  /// `empty_tail` is the serialised `FileTail` of a compressed file with the schema and no rows.
  explicit OrcTail(std::string empty_tail) : empty_tail_(std::move(empty_tail)) {}

  /// Adds a file's stripes, which now lie `shift_bytes` further on. `stripe_statistics` is its metadata
  /// section as stored.
  void add(std::string_view tail, std::string_view stripe_statistics, int64_t shift_bytes);

  /// All that follows the `content_bytes` of header and stripes.
  std::string finish(int64_t content_bytes) const;

 private:
  struct Counts {
    uint64_t values = 0;
    bool has_null = false;
  };

  std::string empty_tail_;
  std::string stripes_;
  std::string stripe_statistics_;
  std::vector<Counts> columns_;
  uint64_t rows_ = 0;
};

}  // namespace zipper
