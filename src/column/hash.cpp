#include "column/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

namespace zipper {

static_assert(std::endian::native == std::endian::little, "the stored format is little-endian");

uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Column hash_keys(const Chunk& keys) {
  const size_t rows = keys.size();
  Column hashes = Column::filled<Hash>(Kind::int64, rows, 0);
  auto* __restrict out = const_cast<Hash*>(hashes.values<Hash>().data());
  for (const Column& key : keys.columns) {
    const auto fold = [&](auto value_of) {
      constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
      for (size_t row = 0; row < rows; ++row) out[row] = mix((out[row] + 1) * kOdd + value_of(row));
    };
    if (key.type().is_bytes()) {
      fold([&](size_t row) { return XXH3_64bits(key.text(row).data(), key.text(row).size()); });
    } else {
      visit_width(key.type(), [&]<class T>(T) {
        fold([values = key.values<T>()](size_t row) { return static_cast<uint64_t>(values[row]); });
      });
    }
  }
  return hashes;
}

bool hash_is_exact(std::span<const Type> key) {
  return key.size() == 1 && (key[0].is_integer() || key[0].kind == Kind::date);
}

}  // namespace zipper
