#pragma once

// Many texts to one typed column.

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "column/column.hpp"
#include "column/parse.hpp"

namespace zipper {

/// Told of each value that does not convert, in row order. `problem` continues a sentence that began with the
/// quoted value, and ends with the remedy: "is not an int64; ...". It may throw; otherwise the row is NULL.
using OnBadValue = std::function<void(Row row, const std::string& problem)>;

/// The text that stands for NULL, known by its address. It can be copied like any other, without a branch.
inline constexpr std::array<char, kSlackBytes> kNullBytes{};
inline constexpr std::string_view kNullText(kNullBytes.data(), 0);
inline bool is_null_text(std::string_view text) { return text.data() == kNullText.data(); }

/// Why `text` is not a value of `type`, as `OnBadValue` takes it.
std::string explain_bad_value(std::string_view text, Type type, const ValueRules& rules);

/// Builds a column from runs of texts. Blank text is NULL in every type but `string` and `binary`.
class ColumnParser {
 public:
  /// `rules` must outlive the parser.
  ColumnParser(Type type, const ValueRules& rules) : type_(type), rules_(&rules) {}

  /// Each text must be followed by `kSlackBytes` that may be read. `on_bad` gets indexes into `texts`; once
  /// it has thrown, the parser is of no more use.
  void append(std::span<const std::string_view> texts, const OnBadValue& on_bad);
  size_t byte_size() const { return values_.size() + offsets_.size(); }
  /// Makes room for `factor` times the rows so far, so that they are not copied as the column grows.
  void expect(double factor);
  /// Hands over the rows, and leaves the parser empty.
  Column finish();

 private:
  void append_strings(std::span<const std::string_view> texts, uint8_t* valid);
  void append_binaries(std::span<const std::string_view> texts, uint8_t* valid, const OnBadValue& on_bad);
  template <class T, class Quick, class Thorough>
  void append_values(std::span<const std::string_view> texts, uint8_t* valid, const OnBadValue& on_bad,
                     Quick quick, Thorough thorough);

  Type type_;
  const ValueRules* rules_;
  ByteSink values_;
  ByteSink offsets_;
  ByteSink valid_;  // A byte a row.
};

}  // namespace zipper
