// Views of bytes, and the few scans and loads that every loop uses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace streamsort {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

using View = std::string_view;

constexpr size_t kMaxRecord = size_t{1} << 30;
constexpr int kMaxNesting = 256;
// Memory called padded may be read, and if it is ours written, this far past its end.
constexpr size_t kPadding = 32;

// A record that cannot be read or written. Python adds the file and the line.
struct BadRecord : std::runtime_error {
  enum class Cause { malformed, no_value, not_a_number, result };

  explicit BadRecord(const std::string& message, Cause cause = Cause::malformed, View text = {})
      : std::runtime_error(message), cause(cause), text(text.substr(0, 256)) {}

  Cause cause;
  std::string text;   // the start of the value at fault, or the whole key of a bad result
  size_t offset = 0;  // of the record, in its chunk
};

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
  const size_t unused = 64 - 8 * size;
  return static_cast<int64_t>(load_big_endian(at, size) << unused) >> unused;
}

// The first `size` bytes (under 8) at the top of a word. Reads 8, so the memory must be padded.
inline uint64_t leading_bytes(const char* at, size_t size) {
  return __builtin_bswap64(load<uint64_t>(at)) & ~(~uint64_t{0} >> 8 * size);
}

// How far two padded strings agree, given that their first `known` bytes do.
inline size_t common_prefix(View a, View b, size_t known = 0) {
  const size_t size = std::min(a.size(), b.size());
#ifdef __SSE2__
  for (size_t i = known; i < size; i += 16) {
    const __m128i equal = _mm_cmpeq_epi8(load<__m128i>(a.data() + i), load<__m128i>(b.data() + i));
    const size_t end = i + __builtin_ctz(~_mm_movemask_epi8(equal));
    if (std::min(end, size - 1) < i + 16) return std::min(size, end);
  }
#else
  for (size_t i = known; i < size; i += 8) {
    if (const uint64_t differing = load<uint64_t>(a.data() + i) ^ load<uint64_t>(b.data() + i)) {
      return std::min(size, i + __builtin_ctzll(differing) / 8);
    }
  }
#endif
  return size;
}

// The first `byte` in [at, end), or `end`. Fields are short, so the first probes are inline.
[[gnu::always_inline]] inline const char* find_byte(const char* at, const char* end, char byte) {
#ifdef __SSE2__
  for (int probe = 0; probe < 2 && end - at >= 16; ++probe, at += 16) {
    const __m128i equal = _mm_cmpeq_epi8(load<__m128i>(at), _mm_set1_epi8(byte));
    if (const int hits = _mm_movemask_epi8(equal)) return at + __builtin_ctz(hits);
  }
#endif
  const void* found = std::memchr(at, byte, end - at);
  return found ? static_cast<const char*>(found) : end;
}

// Copies without a call when the size is small, and touches nothing outside the two ranges.
inline void copy_bytes(char* to, const char* from, size_t size) {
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
  } else if (size) {
    to[0] = from[0], to[size / 2] = from[size / 2], to[size - 1] = from[size - 1];
  }
}

// Returns the end of the copy. Both sides must be padded: most copies are then one unbranching
// move, which also overwrites some bytes after the end.
[[gnu::always_inline]] inline char* copy_padded(char* to, View from) {
  struct Stretch {
    char bytes[kPadding];
  };
  store(to, load<Stretch>(from.data()));
  if (from.size() > kPadding) {
    if (from.size() > 2 * kPadding) {
      std::memcpy(to + kPadding, from.data() + kPadding, from.size() - kPadding);
    } else {
      store(to + kPadding, load<Stretch>(from.data() + kPadding));
    }
  }
  return to + from.size();
}

// Whether any byte of a padded string is under `limit`, which is at most 128.
inline bool has_byte_below(View text, uint8_t limit) {
#ifdef __SSE2__
  for (;; text.remove_prefix(16)) {
    const auto bytes = load<__m128i>(text.data());
    const __m128i least = _mm_min_epu8(bytes, _mm_set1_epi8(static_cast<char>(limit - 1)));
    const unsigned hits = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, least));
    if (text.size() <= 16) return hits & ((1u << text.size()) - 1);
    if (hits) return true;
  }
#else
  uint8_t least = 255;
  for (const uint8_t byte : text) least = std::min(least, byte);
  return least < limit;
#endif
}

// A fast hash of a padded string, for tables. Not for storage, nor against an adversary.
inline uint64_t hash_bytes(View text, uint64_t seed) {
  const auto mix = [](uint64_t a, uint64_t b) {
    const auto product = static_cast<unsigned __int128>(a) * b;
    return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
  };
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15, kAll = ~uint64_t{0};
  static constexpr uint64_t kMasks[] = {kAll, kAll, 0, 0};
  uint64_t hash = seed + kOdd * (text.size() + 1);
  const char* at = text.data();
  for (; end_of(text) - at > 16; at += 16) {
    hash = mix(hash ^ load<uint64_t>(at), (seed ^ kOdd) ^ load<uint64_t>(at + 8));
  }
  const char* mask = reinterpret_cast<const char*>(kMasks) + 16 - (end_of(text) - at);
  const auto word = [&](size_t i) { return load<uint64_t>(at + i) & load<uint64_t>(mask + i); };
  return mix(mix(hash ^ word(0), (seed ^ kOdd) ^ word(8)), kOdd);
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }
inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n'; }

// Removes the bytes at the front of `text` that pass `test`, and returns them.
template <class Test>
View take_while(View& text, Test test) {
  size_t size = 0;
  while (size < text.size() && test(text[size])) ++size;
  const View taken(text.data(), size);
  text.remove_prefix(size);
  return taken;
}

inline bool take(View& text, View prefix) {
  if (text.substr(0, prefix.size()) != prefix) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace streamsort
