#include "formats/input/debezium.hpp"

#include <arrow/util/base64.h>
#include <arrow/util/decimal.h>

#include <array>
#include <format>

#include "column/builder.hpp"
#include "column/format.hpp"
#include "column/parse_column.hpp"
#include "formats/input/json_reader.hpp"

namespace zipper {
namespace {

constexpr int kMaxScale = 1000;

/// Reads the members at `paths` of one object after another.
template <size_t Count>
class Picker {
 public:
  explicit Picker(std::array<std::string_view, Count> paths)
      : reader([paths](const std::string& path, char) -> JsonReader::Use {
          const auto found = std::ranges::find(paths, path);
          if (found != paths.end()) return {found - paths.begin()};
          return {.enter = path == "parameters"};
        }) {}

  std::array<std::string_view, Count> operator()(std::string_view object) {
    std::array<std::string_view, Count> texts;
    texts.fill(kNullText);
    reader.read(object, texts);
    return texts;
  }

  JsonReader reader;
};

std::optional<int> scale_of(std::string_view text) {
  const auto scale = parse_canonical_integer(text);
  return scale && *scale >= -kMaxScale && *scale <= kMaxScale ? std::optional<int>(*scale) : std::nullopt;
}

Encoding encoding_of(std::string_view type, std::string_view name, std::string_view scale) {
  static const std::map<std::string_view, Encoding> kByName = {
      {"io.debezium.time.Date", {Encoding::days}},
      {"org.apache.kafka.connect.data.Date", {Encoding::days}},
      {"io.debezium.time.Timestamp", {Encoding::instant, 3}},
      {"org.apache.kafka.connect.data.Timestamp", {Encoding::instant, 3}},
      {"io.debezium.time.MicroTimestamp", {Encoding::instant, 6}},
      {"io.debezium.time.NanoTimestamp", {Encoding::instant, 9}},
      {"io.debezium.time.Time", {Encoding::time_of_day, 3}},
      {"org.apache.kafka.connect.data.Time", {Encoding::time_of_day, 3}},
      {"io.debezium.time.MicroTime", {Encoding::time_of_day, 6}},
      {"io.debezium.time.NanoTime", {Encoding::time_of_day, 9}},
      {"io.debezium.data.VariableScaleDecimal", {Encoding::scaled_decimal}}};
  if (const auto found = kByName.find(name); found != kByName.end()) return found->second;
  if (name != "org.apache.kafka.connect.data.Decimal")
    return {type == "bytes" ? Encoding::bytes : Encoding::plain};
  if (!scale_of(scale)) throw BadRecord({}, "the message's schema has a decimal with no scale");
  return {Encoding::decimal, *scale_of(scale)};
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes = arrow::util::base64_decode(text);
  return arrow::util::base64_encode(bytes) == text ? std::optional(std::move(bytes)) : std::nullopt;
}

std::optional<std::string> decimal_text(std::string_view base64, std::optional<int> scale) {
  const auto bytes = from_base64(base64);
  if (!bytes || !scale) return std::nullopt;
  const auto value = arrow::Decimal256::FromBigEndian(reinterpret_cast<const uint8_t*>(bytes->data()),
                                                      static_cast<int32_t>(bytes->size()));
  if (!value.ok()) return std::nullopt;
  std::string text = value->ToIntegerString();
  if (*scale <= 0) return text == "0" ? text : text.append(-*scale, '0');
  const int sign = text.starts_with('-') ? 1 : 0;
  text.insert(sign, std::max<int64_t>(*scale + 1 + sign - std::ssize(text), 0), '0');
  return text.insert(text.size() - *scale, ".");
}

std::string clock_text(uint64_t seconds, uint64_t fraction, int digits) {
  std::string text = std::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (fraction == 0) return text;
  text += std::format(".{:0{}}", fraction, digits);
  return text.erase(text.find_last_not_of('0') + 1);
}

std::optional<std::string> time_text(int64_t count, Encoding encoding) {
  int64_t per_second = 1;
  for (int i = 0; i < encoding.digits; ++i) per_second *= 10;
  if (encoding.kind == Encoding::time_of_day) {
    const uint64_t size = count < 0 ? -static_cast<uint64_t>(count) : count;
    return (count < 0 ? "-" : "") + clock_text(size / per_second, size % per_second, encoding.digits);
  }
  const int64_t per_day = encoding.kind == Encoding::days ? 1 : 86'400 * per_second;
  const int64_t day = count / per_day - (count % per_day < 0 ? 1 : 0);
  if (day < kFirstDay || day > kOpenDay) return std::nullopt;
  std::string date = date_text(static_cast<Day>(day));
  if (encoding.kind == Encoding::days) return date;
  const int64_t in_day = (count % per_day + per_day) % per_day;
  return date + ' ' + clock_text(in_day / per_second, in_day % per_second, encoding.digits);
}

std::optional<std::string> binary_text(std::string_view base64) {
  const auto bytes = from_base64(base64);
  if (!bytes) return std::nullopt;
  ColumnBuilder one(Kind::binary);
  one.append_text(*bytes);
  return to_text(one.finish(), 0);
}

}  // namespace

std::map<std::string, Encoding> read_debezium_schema(std::string_view schema) {
  Picker<2> pick_struct({"field", "fields"});
  Picker<4> pick_field({"field", "type", "name", "parameters.scale"});
  std::map<std::string, Encoding> encodings;
  for (const std::string_view part : pick_struct.reader.elements(pick_struct(schema)[1])) {
    const auto [part_name, fields] = pick_struct(part);
    if (part_name != "before" && part_name != "after") continue;
    for (const std::string_view field : pick_struct.reader.elements(fields)) {
      const auto [member, type, name, scale] = pick_field(field);
      const Encoding encoding = encoding_of(type, name, scale);
      if (encoding.kind != Encoding::plain) encodings.emplace(member, encoding);
    }
  }
  return encodings;
}

std::optional<std::string> decode_debezium(std::string_view text, Encoding encoding) {
  if (encoding.kind == Encoding::bytes) return binary_text(text);
  if (encoding.kind == Encoding::decimal) return decimal_text(text, encoding.digits);
  if (encoding.kind == Encoding::scaled_decimal) {
    Picker<2> pick({"value", "scale"});
    const auto [value, scale] = pick(text);
    return decimal_text(value, scale_of(scale));
  }
  const auto count = parse_canonical_integer(text);
  return count ? time_text(*count, encoding) : std::nullopt;
}

bool is_unavailable_value(std::string_view text) {
  return text == "__debezium_unavailable_value" || text == "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==";
}

}  // namespace zipper
