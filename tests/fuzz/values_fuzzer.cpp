// Any text as each type. Whatever is accepted must print and read back as the same value, and the quick
// parsers must agree with the thorough ones.

#include "column/convert.hpp"
#include "column/format.hpp"
#include "column/parse_quickly.hpp"
#include "fuzzing.hpp"

namespace zipper {
namespace {

void check_quick_parsers(std::string_view text) {
  int64_t number = 0;
  Day day = 0;
  if (!text.empty() && quickly::integer(text, number)) ensure(parse_integer(text) == number);
  if (quickly::decimal(text, '.', 7, 2, number)) ensure(parse_decimal(text, Type::decimal(7, 2)) == number);
  if (quickly::date(text, day)) ensure(parse_date(text) == day);
  if (quickly::timestamp(text, number)) ensure(parse_time(text).value().micros == number);
}

void check_type(std::string_view text, Type type, const ValueRules& rules) {
  ColumnParser parser(type, rules);
  parser.append({&text, 1}, [](Row, const std::string& problem) { ensure(!problem.empty()); });
  const Column value = parser.finish();
  if (value.is_null(0)) return;
  const Column again = convert(to_text(value), type, {}, [](Row, const std::string&) { ensure(false); });
  ensure(again.raw(0, 1) == value.raw(0, 1));
  convert(value, Kind::int32, rules, [](Row, const std::string&) {});
}

}  // namespace
}  // namespace zipper

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace zipper;
  if (size < 2) return 0;
  static const Zone kZone("America/St_Johns");
  const ValueRules rules{(data[0] & 4) != 0 ? std::optional(kZone) : std::nullopt,
                         static_cast<DateOrder>(data[0] % 3), (data[0] & 8) != 0, (data[0] & 16) != 0};
  const int precision = data[1] % kMaxDecimalPrecision + 1;
  const PaddedText text({reinterpret_cast<const char*>(data) + 2, size - 2}, '1');
  check_quick_parsers(text.view());
  for (const Type type : std::initializer_list<Type>{Kind::boolean, Kind::int32, Kind::int64, Kind::float64,
                                                     Kind::binary, Kind::date, Kind::timestamp,
                                                     Type::decimal(precision, data[0] % (precision + 1))}) {
    check_type(text.view(), type, rules);
  }
  return 0;
}
