#include "column/type.hpp"

#include <array>
#include <cstdio>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper {
namespace {

constexpr std::array<std::string_view, 9> kKindNames = {"bool",   "int32",  "int64", "float64",  "decimal",
                                                        "string", "binary", "date",  "timestamp"};

}  // namespace

std::string type_name(Type type) {
  if (type.kind == Kind::decimal) return std::format("decimal({},{})", type.precision, type.scale);
  return std::string(kKindNames[static_cast<size_t>(type.kind)]);
}

Type parse_type(std::string_view name) {
  std::string folded = fold_name(name);
  std::erase(folded, ' ');
  for (size_t i = 0; i < kKindNames.size(); ++i) {
    const auto kind = static_cast<Kind>(i);
    if (folded == kKindNames[i] && kind != Kind::decimal) return kind;
  }
  int precision = 0;
  int scale = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the result is spelled back and compared.
  if (std::sscanf(folded.c_str(), "decimal(%2d,%2d)", &precision, &scale) == 2 && precision >= 1 &&
      precision <= kMaxDecimalPrecision && scale >= 0 && scale <= precision &&
      folded == type_name(Type::decimal(precision, scale))) {
    return Type::decimal(precision, scale);
  }
  fail(Exit::usage,
       "{} is not a type; use bool, int32, int64, float64, decimal(p,s) with s <= p <= {}, string, binary, "
       "date or timestamp",
       quote(name), kMaxDecimalPrecision);
}

std::optional<size_t> find_field(std::span<const Field> schema, std::string_view name) {
  const std::string folded = fold_name(name);
  for (size_t i = 0; i < schema.size(); ++i) {
    if (fold_name(schema[i].name) == folded) return i;
  }
  return std::nullopt;
}

size_t require_field(std::span<const Field> schema, std::string_view name, std::string_view option) {
  if (const auto found = find_field(schema, name)) return *found;
  const std::vector<std::string> names = names_of(schema);
  fail(Exit::usage, "{} names the column {}, but the columns are {}{}", option, quote(name),
       printable(join(names)), suggest(name, names));
}

std::vector<std::string> names_of(std::span<const Field> schema) {
  std::vector<std::string> names;
  for (const Field& field : schema) names.push_back(field.name);
  return names;
}

std::vector<Type> types_of(std::span<const Field> schema) {
  std::vector<Type> types;
  for (const Field& field : schema) types.push_back(field.type);
  return types;
}

}  // namespace zipper
