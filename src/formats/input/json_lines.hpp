#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "formats/input/json_reader.hpp"
#include "formats/input/records.hpp"
#include "formats/input/settings.hpp"

namespace zipper {

/// What reading JSON shows about the input.
struct JsonFindings {
  std::vector<InputColumn> columns;  ///< Those met, in order.
  std::string source;                ///< The table of a change log's rows.
  std::map<std::string, int64_t> counts;
};

/// Reads a record a line. Its columns are the `wanted` fields. The settings and findings must outlive it.
class JsonLinesParser : public RecordParser {
 public:
  JsonLinesParser(const InputSettings& settings, Schema wanted, JsonFindings& findings);

  size_t parse(const TextPiece& piece, Records& out) final;
  void texts(size_t column, std::span<std::string_view> out) final;

 protected:
  /// Adds the rows of a line that is not blank, or throws `BadRecord`.
  virtual void read_line(std::string_view line, Origin origin, Records& out);
  /// Whether a member that holds an object is still one value.
  virtual bool is_encoded_value(const std::string& /*path*/) const { return false; }

  /// Adds a row of NULLs, which lasts until the next is added.
  std::span<std::string_view> add_row(Origin origin, Records& out);
  std::optional<size_t> slot_of(std::string_view path) const;
  [[noreturn]] void refuse_nested(size_t slot, std::string_view json) const;

  const InputSettings& settings_;
  const Schema wanted_;
  JsonFindings& findings_;
  JsonReader reader_;

 private:
  JsonReader::Use choose(const std::string& path, char first);
  void read_checked(std::string_view line, Origin origin, Records& out);

  // All by folded name.
  std::unordered_map<std::string, size_t> slots_;
  std::unordered_set<std::string> parents_;
  std::unordered_set<std::string> met_;

  std::vector<std::string_view> cells_;  // Row by row.
};

}  // namespace zipper
