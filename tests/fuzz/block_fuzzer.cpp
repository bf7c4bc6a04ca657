// Any bytes as a stored block of one column. Whatever decodes must encode and decode to the same values.

#include "column/compare.hpp"
#include "fuzzing.hpp"
#include "store/block_codec.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace zipper;
  if (size < 2) return 0;
  constexpr std::array<Type, 5> kTypes = {Kind::boolean, Kind::int32, Kind::int64, Type::decimal(38, 0),
                                          Kind::binary};
  const Type type = kTypes[data[0] % kTypes.size()];
  const size_t rows = data[1] + 1;
  ByteSink block;
  block.append_value(static_cast<uint32_t>(size - 2));
  block.append({reinterpret_cast<const char*>(data) + 2, size - 2});
  Column column;
  try {
    column = BlockDecoder(std::string(block.view()), rows, 1).column(0, type);
  } catch (const Error& error) {
    ensure(error.code() == Exit::damaged);
    return 0;
  }
  ByteSink again;
  encode_block({{Column::filled<int64_t>(Kind::int64, rows, 0), column}}, again);
  const Column copy = BlockDecoder(again.view(), rows, 1).column(0, type);
  for (size_t row = 0; row < rows; ++row) ensure(compare(column, row, copy, row) == 0);
  return 0;
}
