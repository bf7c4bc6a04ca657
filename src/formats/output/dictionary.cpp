#include "formats/output/dictionary.hpp"

#include <bit>
#include <cstring>

#include "column/builder.hpp"
#include "column/hash.hpp"

namespace zipper {
namespace {

/// An open-addressed table of values, each known by a 64-bit print.
class Table {
 public:
  Table(Type type, size_t most_values)
      : most_values_(most_values),
        shift_(64 - std::bit_width(most_values * 2)),
        slots_(size_t{1} << (64 - shift_), kEmpty),
        values_(type) {}

  /// `print_of(row)` gives a print, and whether equal prints are sure to be equal values. Writes the indexes
  /// and returns their end, or null if the table is full.
  template <class PrintOf>
  uint16_t* add(const Column& column, uint16_t* out, PrintOf print_of) {
    const size_t mask = slots_.size() - 1;
    for (size_t row = 0; row < column.size(); ++row) {
      const auto [print, is_exact] = print_of(row);
      const bool is_null = column.is_null(row);
      size_t slot = (print * 0x9e3779b97f4a7c15) >> shift_;
      uint16_t index = slots_[slot];
      // A NULL's slot is looked up like any value, as a branch on it could not be predicted.
      for (size_t steps = 0; index != kEmpty && (prints_[index] != print ||
                                                 (!is_exact && bytes_[index] != column.raw(row, 1)));) {
        if (++steps > kLongestProbe) return nullptr;
        index = slots_[slot = (slot + 1) & mask];
      }
      if (index == kEmpty && !is_null) [[unlikely]] {
        if (prints_.size() == most_values_) return nullptr;
        index = slots_[slot] = prints_.size();
        prints_.push_back(print);
        bytes_.push_back(column.raw(row, 1));
        values_.append_from(column, row);
      }
      *out = index;
      out += is_null ? 0 : 1;
    }
    return out;
  }

  Column finish() { return values_.finish(); }

 private:
  static constexpr uint16_t kEmpty = UINT16_MAX;
  /// Values that collide this badly get no dictionary, which keeps the time linear.
  static constexpr size_t kLongestProbe = 64;

  size_t most_values_;
  int shift_;
  std::vector<uint16_t> slots_;
  std::vector<uint64_t> prints_;
  std::vector<std::string_view> bytes_;
  ColumnBuilder values_;
};

using Print = std::pair<uint64_t, bool>;

/// Up to seven bytes are their own print, with their count in the top byte.
Print print_of_bytes(std::string_view bytes) {
  if (bytes.size() >= 8) return {hash_bytes(bytes) | uint64_t{1} << 63, false};
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  return {(word & ((uint64_t{1} << (bytes.size() * 8)) - 1)) | bytes.size() << 56, true};
}

}  // namespace

std::optional<Dictionary> make_dictionary(std::span<const Column> columns, size_t most_values) {
  const Type type = columns[0].type();
  Table table(type, most_values);
  std::vector<uint16_t> indexes;
  for (const Column& column : columns) {
    indexes.resize(indexes.size() + column.size());
    uint16_t* out = indexes.data() + indexes.size() - column.size();
    if (type.width() == 4) {
      out = table.add(column, out,
                      [values = column.values<uint32_t>()](size_t row) { return Print(values[row], true); });
    } else if (type.width() == 8) {
      out = table.add(column, out,
                      [values = column.values<uint64_t>()](size_t row) { return Print(values[row], true); });
    } else {
      out = table.add(column, out, [&](size_t row) { return print_of_bytes(column.raw(row, 1)); });
    }
    if (out == nullptr) return std::nullopt;
    indexes.resize(out - indexes.data());
  }
  return Dictionary{table.finish(), std::move(indexes)};
}

}  // namespace zipper
