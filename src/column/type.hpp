#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace zipper {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// In memory: `boolean` is a uint8_t of 0 or 1, `decimal` an unscaled Int128, `date` int32_t days since
/// 1970-01-01, and `timestamp` int64_t microseconds of wall-clock time, with no zone.
enum class Kind : uint8_t { boolean, int32, int64, float64, decimal, string, binary, date, timestamp };

inline constexpr int kMaxDecimalPrecision = 38;

struct Type {
  Kind kind = Kind::string;
  uint8_t precision = 0;
  uint8_t scale = 0;

  constexpr Type() = default;
  constexpr Type(Kind of) : kind(of) {}  // Implicit: all kinds but decimal are whole types.
  static constexpr Type decimal(int digits, int fraction_digits) {
    Type type(Kind::decimal);
    type.precision = digits;
    type.scale = fraction_digits;
    return type;
  }

  /// Bytes of one value; zero for `string` and `binary`.
  constexpr size_t width() const {
    switch (kind) {
      case Kind::boolean:
        return 1;
      case Kind::int32:
      case Kind::date:
        return 4;
      case Kind::int64:
      case Kind::float64:
      case Kind::timestamp:
        return 8;
      case Kind::decimal:
        return 16;
      default:
        return 0;
    }
  }
  constexpr bool is_bytes() const { return width() == 0; }
  constexpr bool is_integer() const { return kind == Kind::int32 || kind == Kind::int64; }
  bool operator==(const Type&) const = default;
};

/// The name that `--type` takes, such as `decimal(10,2)`.
std::string type_name(Type type);
/// Throws `Exit::usage` for an unknown name.
Type parse_type(std::string_view name);

/// Calls `visit(T{})` with the integer type T that has a fixed-width type's size.
template <class Visit>
decltype(auto) visit_width(Type type, Visit&& visit) {
  switch (type.width()) {
    case 1:
      return visit(uint8_t{});
    case 4:
      return visit(int32_t{});
    case 8:
      return visit(int64_t{});
    default:
      return visit(Int128{});
  }
}

struct Field {
  std::string name;
  Type type;
  bool operator==(const Field&) const = default;
};

using Schema = std::vector<Field>;

/// Finds a column whatever the name's letter case and surrounding spaces.
std::optional<size_t> find_field(std::span<const Field> schema, std::string_view name);
/// The same, but throws `Exit::usage` with a suggestion. `option` is the flag that gave the name.
size_t require_field(std::span<const Field> schema, std::string_view name, std::string_view option);
std::vector<std::string> names_of(std::span<const Field> schema);
std::vector<Type> types_of(std::span<const Field> schema);

}  // namespace zipper
