// Views of bytes, and the loads, scans and copies that work on any of them.
// Nothing here touches memory outside the range that it is given; padded.h has the loops that do.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace streamsort {

static_assert(std::endian::native == std::endian::little);

using std::ptrdiff_t;
using std::size_t;
using View = std::string_view;

constexpr size_t kVectorSize = 16;
constexpr size_t kCacheLine = 64;
constexpr View kByteOrderMark = "\xef\xbb\xbf";

inline View between(const char* begin, const char* end) { return View(begin, end - begin); }
inline const char* end_of(View text) { return text.data() + text.size(); }

template <class T>
T load(const void* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
void store(void* at, const T& value) {
  std::memcpy(at, &value, sizeof value);
}

inline uint64_t load_big_endian(const char* at, size_t size) {
  uint64_t value = 0;
  for (size_t i = 0; i < size; ++i) value = value << 8 | static_cast<uint8_t>(at[i]);
  return value;
}

inline int64_t load_signed_big_endian(const char* at, size_t size) {
  const size_t unused_bits = 64 - 8 * size;
  return static_cast<int64_t>(load_big_endian(at, size) << unused_bits) >> unused_bits;
}

// Asks for some bytes to be brought into the cache. If they are many, the processor sees to the
// rest.
[[gnu::always_inline]] inline void prefetch_range(const char* at, size_t size) {
  __builtin_prefetch(at);
  __builtin_prefetch(at + std::min(size, kCacheLine));
  __builtin_prefetch(at + std::min(size, 2 * kCacheLine));
  constexpr size_t kLinesSoFar = 3, kMostLines = 6;
  if (size > 2 * kCacheLine) {
    for (size_t line = kLinesSoFar; line < kMostLines; ++line)
      __builtin_prefetch(at + std::min(size, line * kCacheLine));
  }
}

#ifdef __SSE2__
// By way of a word, since GCC may spill a byte and then stall on loading it as a wider one.
[[gnu::always_inline]] inline __m128i copies_of(char byte) {
  return _mm_set1_epi32(static_cast<int>(static_cast<uint8_t>(byte) * 0x01010101u));
}
#endif

// The first `byte` in [at, end), or `end`. Fields are short, so the first probes are inline.
[[gnu::always_inline]] inline const char* find_byte(const char* at, const char* end, char byte) {
#ifdef __SSE2__
  constexpr int kInlineProbes = 2;
  for (int probe = 0; probe < kInlineProbes && end - at >= ptrdiff_t{kVectorSize}; ++probe) {
    const __m128i equal = _mm_cmpeq_epi8(load<__m128i>(at), _mm_set1_epi8(byte));
    if (const int hits = _mm_movemask_epi8(equal)) return at + __builtin_ctz(hits);
    at += kVectorSize;
  }
#endif
  const void* found = std::memchr(at, byte, end - at);
  return found ? static_cast<const char*>(found) : end;
}

// memcpy, but a small size takes a few overlapping moves in place of a call.
[[gnu::always_inline]] inline void copy_bytes(char* to, const char* from, size_t size) {
  if (size > 32) {
    std::memcpy(to, from, size);
  } else if (size >= 16) {
    std::memcpy(to, from, 16);
    std::memcpy(to + size - 16, from + size - 16, 16);
  } else if (size >= 4) {
    const size_t step = size >= 8 ? 4 : 0;
    std::memcpy(to, from, 4);
    std::memcpy(to + step, from + step, 4);
    std::memcpy(to + size - 4 - step, from + size - 4 - step, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

}  // namespace streamsort
