// Finding the lines of a chunk 64 bytes at a time, for records that need nothing but their ends.
#pragma once

#include "base/padded.h"
#include "base/window.h"

namespace streamsort {

#ifdef __SSE2__

// A bit for each of kPadding bytes that is the terminator, or is up to CR and not a tab.
[[gnu::always_inline]] inline uint64_t marks_at(const char* at, char terminator) {
  const auto half = [&](const char* start) -> uint64_t {
    const auto bytes = load<__m128i>(start);
    const __m128i is_low = _mm_cmpeq_epi8(bytes, _mm_min_epu8(bytes, _mm_set1_epi8('\r')));
    const __m128i is_control = _mm_andnot_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\t')), is_low);
    return _mm_movemask_epi8(is_control | _mm_cmpeq_epi8(bytes, _mm_set1_epi8(terminator)));
  };
  return half(at) | half(at + kVectorSize) << kVectorSize;
}

// The first window from `at` on that holds a byte up to CR, as any terminator is.
inline size_t skip_ordinary_bytes(PaddedView chunk, size_t at) {
  for (; at + Window::kSize < chunk.size(); at += Window::kSize) {
    const auto part = [&](size_t i) { return load<__m128i>(chunk.data() + at + i * kVectorSize); };
    const __m128i least =
        _mm_min_epu8(_mm_min_epu8(part(0), part(1)), _mm_min_epu8(part(2), part(3)));
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(least, _mm_min_epu8(least, _mm_set1_epi8('\r'))))) break;
  }
  return at;
}

// Visits each line for as long as `visit` returns true, and returns the bytes used. It is given
// the line with its terminator, and the offset of its first control byte, which may be that one.
template <class Visit>
[[gnu::always_inline]] inline size_t for_each_line(PaddedView chunk, char terminator, Visit visit) {
  assert(terminator == '\n' || terminator == '\0');
  constexpr size_t kLongLine = 512;
  const char* const data = chunk.data();
  size_t start = 0;
  size_t first_control = SIZE_MAX;
  for (size_t base = 0; base < chunk.size(); base += Window::kSize) {
    if (base > start + kLongLine) base = skip_ordinary_bytes(chunk, base);
    const size_t left = chunk.size() - base;
    uint64_t marks = marks_at(data + base, terminator);
    if (left > kPadding) marks |= marks_at(data + base + kPadding, terminator) << kPadding;
    if (left < Window::kSize) marks &= (uint64_t{1} << left) - 1;
    for (; marks != 0; marks = without_first_bit(marks)) {
      const size_t at = base + first_bit(marks);
      first_control = std::min(first_control, at);
      if (data[at] != terminator) [[unlikely]]
        continue;
      const auto whole = PaddedView::of_padded_memory(data + start, at + 1 - start);
      if (!visit(whole, first_control - start)) return start;
      start = at + 1;
      first_control = SIZE_MAX;
    }
  }
  return start;
}

#endif

}  // namespace streamsort
