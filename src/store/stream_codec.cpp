#include "store/stream_codec.hpp"

#define ZSTD_STATIC_LINKING_ONLY  // For the name of ZSTD_c_literalCompressionMode.
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/fail.hpp"
#include "base/vectorize.hpp"
#include "column/narrow.hpp"

namespace zipper {
namespace {

using Compressor = std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)>;

Compressor make_compressor(int level) {
  Compressor context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, 0);
  return context;
}

ZSTD_CCtx* compressor(Redundancy redundancy) {
  thread_local const Compressor phrases = make_compressor(1);
  // At a level this low zstd skips nearly all matching, and is a Huffman coder.
  thread_local const Compressor frequencies = make_compressor(-500);
  return (redundancy == Redundancy::phrases ? phrases : frequencies).get();
}

ZSTD_DCtx* decompressor() {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  return context.get();
}

template <class U>
ZIPPER_VECTORIZED void split_plane(std::span<const U> values, int plane, char* __restrict out) {
  for (size_t i = 0; i < values.size(); ++i) out[i] = static_cast<char>(values[i] >> (8 * plane));
}

template <class U>
ZIPPER_VECTORIZED void add_plane(const uint8_t* __restrict plane, U weight, std::span<U> values) {
  for (size_t i = 0; i < values.size(); ++i) values[i] += plane[i] * weight;
}

}  // namespace

void Cursor::expect(bool well_formed) {
  if (!well_formed) fail(Exit::damaged, "a block does not decode");
}

// The stored size, then the bytes: compressed where that size is less than their own.
void encode_bytes(std::string_view bytes, Redundancy redundancy, ByteSink& out) {
  constexpr size_t kLeastWorthTrying = 64;
  const size_t bound = ZSTD_compressBound(bytes.size());
  char* body = out.reserve(sizeof(uint32_t) + bound) + sizeof(uint32_t);
  size_t stored = bytes.size();
  if (bytes.size() >= kLeastWorthTrying) {
    stored = ZSTD_compress2(compressor(redundancy), body, bound, bytes.data(), bytes.size());
    ensure(ZSTD_isError(stored) == 0);
  }
  if (stored >= bytes.size() - bytes.size() / 16) stored = bytes.copy(body, bytes.size());
  out.append_value(static_cast<uint32_t>(stored));
  out.advance(stored);
}

void decode_bytes(Cursor& in, std::span<char> out) {
  const std::string_view stored = in.take(in.take_value<uint32_t>());
  if (stored.size() == out.size()) {
    stored.copy(out.data(), out.size());
    return;
  }
  Cursor::expect(ZSTD_decompressDCtx(decompressor(), out.data(), out.size(), stored.data(), stored.size()) ==
                 out.size());
}

// The least value, the count of planes and, if there are any, the divisor and the planes.
template <class T>
void encode_integers(std::span<const T> values, ByteSink& out) {
  using U = std::make_unsigned_t<T>;
  const auto quotients = std::make_unique_for_overwrite<U[]>(values.size());
  const auto [least, divisor, planes] = narrow(values, quotients.get());
  out.append_value(static_cast<U>(least));
  out.append_value(static_cast<uint8_t>(planes));
  if (planes == 0) return;
  out.append_value(static_cast<U>(divisor));
  const auto bytes = std::make_unique_for_overwrite<char[]>(values.size());
  for (int plane = 0; plane < planes; ++plane) {
    split_plane<U>({quotients.get(), values.size()}, plane, bytes.get());
    encode_bytes({bytes.get(), values.size()}, Redundancy::frequencies, out);
  }
}

template <class T>
void decode_integers(Cursor& in, std::span<T> out) {
  using U = std::make_unsigned_t<T>;
  std::ranges::fill(out, in.take_value<T>());
  const int planes = in.take_value<uint8_t>();
  if (planes == 0) return;
  Cursor::expect(planes <= static_cast<int>(sizeof(T)));
  const U divisor = in.take_value<U>();
  const auto bytes = std::make_unique_for_overwrite<char[]>(out.size());
  for (int plane = 0; plane < planes; ++plane) {
    decode_bytes(in, {bytes.get(), out.size()});
    add_plane<U>(reinterpret_cast<const uint8_t*>(bytes.get()), divisor << (8 * plane),
                 {reinterpret_cast<U*>(out.data()), out.size()});
  }
}

template void encode_integers(std::span<const uint8_t>, ByteSink&);
template void encode_integers(std::span<const int32_t>, ByteSink&);
template void encode_integers(std::span<const int64_t>, ByteSink&);
template void decode_integers(Cursor&, std::span<uint8_t>);
template void decode_integers(Cursor&, std::span<int32_t>);
template void decode_integers(Cursor&, std::span<int64_t>);

}  // namespace zipper
