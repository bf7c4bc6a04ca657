#include "column/arrow.hpp"

#include <arrow/array.h>
#include <arrow/json/from_string.h>
#include <arrow/type.h>
#include <gtest/gtest.h>

#include <format>

#include "column/format.hpp"
#include "support/columns.hpp"

namespace zipper {
namespace {

using ArrowType = std::shared_ptr<arrow::DataType>;

std::shared_ptr<arrow::Array> array_of(const ArrowType& type, const std::string& json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
}

/// The values as text, with `!` for each that is unfit.
Texts imported(const arrow::Array& array) {
  std::vector<size_t> unfit;
  Texts texts = texts_of(to_text(from_arrow(array, [&](size_t row, auto&&...) { unfit.push_back(row); })));
  for (const size_t row : unfit) texts[row] = "!";
  return texts;
}

TEST(Arrow, EveryFlatTypeConvertsExactlyFromASlice) {
  struct Case {
    ArrowType from;
    std::string json;
    std::string type;
    std::string text;
  };
  const std::vector<Case> cases = {
      {arrow::boolean(), "true", "bool", "true"},
      {arrow::int8(), "-128", "int32", "-128"},
      {arrow::uint8(), "255", "int32", "255"},
      {arrow::int16(), "-32768", "int32", "-32768"},
      {arrow::uint16(), "65535", "int32", "65535"},
      {arrow::uint32(), "4294967295", "int64", "4294967295"},
      {arrow::uint64(), "18446744073709551615", "decimal(20,0)", "18446744073709551615"},
      {arrow::float16(), "1.5", "float64", "1.5"},
      {arrow::float32(), "0.25", "float64", "0.25"},
      {arrow::decimal32(5, 2), R"("-1.10")", "decimal(5,2)", "-1.10"},
      {arrow::decimal64(15, 2), R"("-1.10")", "decimal(15,2)", "-1.10"},
      {arrow::decimal128(30, 2), R"("-1.10")", "decimal(30,2)", "-1.10"},
      {arrow::decimal256(38, 2), R"("-1.10")", "decimal(38,2)", "-1.10"},
      {arrow::date32(), "1", "date", "1970-01-02"},
      {arrow::date64(), "-86400000", "date", "1969-12-31"},
      {arrow::timestamp(arrow::TimeUnit::SECOND), "1", "timestamp", "1970-01-01 00:00:01"},
      {arrow::timestamp(arrow::TimeUnit::SECOND), "9223372036855", "timestamp", "!"},
      {arrow::timestamp(arrow::TimeUnit::MILLI), "1", "timestamp", "1970-01-01 00:00:00.001"},
      {arrow::timestamp(arrow::TimeUnit::NANO), "1000", "timestamp", "1970-01-01 00:00:00.000001"},
      {arrow::timestamp(arrow::TimeUnit::NANO), "1001", "timestamp", "!"},
      {arrow::utf8(), R"("张三")", "string", "张三"},
      {arrow::large_utf8(), R"("张三")", "string", "张三"},
      {arrow::utf8_view(), R"("longer than twelve bytes")", "string", "longer than twelve bytes"},
      {arrow::dictionary(arrow::int8(), arrow::utf8()), R"("a")", "string", "a"},
      {arrow::large_binary(), R"("\n")", "binary", "\\x0A"},
      {arrow::fixed_size_binary(2), R"("ab")", "binary", "ab"}};
  for (const auto& [from, json, type, text] : cases) {
    SCOPED_TRACE(from->ToString());
    EXPECT_EQ(type_name(type_from_arrow(*from).value()), type);
    const auto array = array_of(from, std::format("[{0}, null, {0}]", json));
    EXPECT_EQ(imported(*array->Slice(1)), (Texts{std::nullopt, text}));
  }
}

TEST(Arrow, OtherTypesHaveNoCounterpart) {
  for (const ArrowType& type :
       {arrow::list(arrow::int32()), arrow::decimal256(39, 0), arrow::time64(arrow::TimeUnit::MICRO)}) {
    EXPECT_EQ(type_from_arrow(*type), std::nullopt) << type->ToString();
  }
}

TEST(Arrow, TheSlotOfANullIsEmptied) {
  const Buffer first_is_null = pack_validity(std::vector<uint8_t>{0, 1});
  for (const auto& array :
       {array_of(arrow::int64(), "[7, 8]"), array_of(arrow::utf8(), R"(["left", "x"])")}) {
    const auto data = array->data()->Copy();
    data->buffers[0] = first_is_null;
    data->null_count = 1;
    const Column column = from_arrow(*arrow::MakeArray(data), {});
    EXPECT_TRUE(column.is_null(0));
    EXPECT_EQ(column.raw(0, 1), std::string(column.type().width(), '\0'));
  }
}

TEST(Arrow, ACharacterSplitBetweenTwoValuesIsNotUtf8) {
  EXPECT_EQ(imported(*to_arrow(text_column({"\xe5\xbc", "\xa0", "张"}))), (Texts{"!", "!", "张"}));
}

TEST(Arrow, ADecimalMustFitItsPrecision) {
  EXPECT_EQ(imported(*to_arrow(Column::of<Int128>(Type::decimal(2, 0), {99, 100, -100}))),
            (Texts{"99", "!", "!"}));
}

TEST(Arrow, BooleansBecomeBits) {
  const Column column = from_arrow(*array_of(arrow::boolean(), "[true, false, true, null, true, false]"), {});
  const auto array = to_arrow(column.slice(1, 4));
  EXPECT_TRUE(array->ValidateFull().ok());
  EXPECT_TRUE(array->Equals(array_of(arrow::boolean(), "[false, true, null, true]")));
}

}  // namespace
}  // namespace zipper
