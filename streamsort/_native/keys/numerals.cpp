#include "keys/numerals.h"

namespace streamsort {
namespace {

constexpr size_t kLongCount = 126;  // from here on, a count takes four more bytes

// The low halves of eight bytes, with the first at the top.
[[maybe_unused]] uint64_t half_bytes_at(const char* at) {
  uint64_t halves = __builtin_bswap64(load<uint64_t>(at)) & 0x0f0f0f0f0f0f0f0f;
  halves = (halves | halves >> 4) & 0x00ff00ff00ff00ff;
  halves = (halves | halves >> 8) & 0x0000ffff0000ffff;
  return (halves | halves >> 16) & 0xffffffff;
}

// A mask of the top `count` half-bytes, which is under 16.
[[maybe_unused]] uint64_t top(size_t count) { return ~(UINT64_MAX >> 4 * count); }

}  // namespace

size_t append_short_numeral([[maybe_unused]] PaddedView text, [[maybe_unused]] Bytes& out) {
#ifdef __SSE2__
  const size_t sign_size = text.starts_with('-') ? 1 : 0;
  text = text.after(sign_size);
  const auto bytes = load<__m128i>(text.data());
  const __m128i values = _mm_sub_epi8(bytes, _mm_set1_epi8('0'));
  const __m128i is_digit = _mm_cmpeq_epi8(values, _mm_min_epu8(values, _mm_set1_epi8(9)));
  const uint32_t in_text = (1u << std::min(text.size(), kVectorSize)) - 1;
  const uint32_t others = ~(_mm_movemask_epi8(is_digit) & in_text);
  const uint32_t points = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('.'))) & in_text;
  const size_t whole_size = __builtin_ctz(others);
  const size_t point_size = points >> whole_size & 1;
  const size_t size = whole_size + point_size + __builtin_ctz(others >> (whole_size + point_size));
  if (size >= kVectorSize) return 0;

  uint64_t digits = half_bytes_at(text.data()) << 32 | half_bytes_at(text.data() + 8);
  digits = (digits & top(whole_size)) | (digits << 4 & ~top(whole_size));  // without the point
  digits &= top(size - point_size);
  if (digits == 0) return 0;
  const size_t leading_zeros = std::min<size_t>(whole_size, __builtin_clzll(digits) / 4);
  digits <<= 4 * leading_zeros;
  const size_t count = whole_size - leading_zeros;
  const size_t used = std::max<size_t>(count, kVectorSize - __builtin_ctzll(digits) / 4);
  digits += 0x1111111111111111 & top(used);

  const uint64_t inversion = sign_size > 0 ? UINT64_MAX : 0;
  char* const at = out.extend(used / 2 + 2);
  *at = static_cast<char>((kZeroMark + 1 + count) ^ inversion);
  store(at + 1, __builtin_bswap64(digits ^ inversion));
  return sign_size + size;
#else
  return 0;
#endif
}

void append_digit_count(size_t count, Bytes& out) {
  out.push(static_cast<uint8_t>(kZeroMark + 1 + std::min(count, kLongCount)));
  if (count >= kLongCount) out.push_big_endian(count, 4);
}

void append_numeral(const Numeral& number, Bytes& out) {
  if (number.zero()) {
    out.push(kZeroMark);
    return;
  }
  const size_t start = out.size();
  append_digit_count(number.whole.size(), out);
  write_digits(number.whole, number.fraction, out.extend(number.digit_count() / 2 + 1));
  if (number.negative) out.invert_from(start);
}

}  // namespace streamsort
