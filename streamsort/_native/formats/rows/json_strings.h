// JSON's strings: finding where one ends, and taking escapes out and putting them in.
//
// Other bytes pass as they are, valid UTF-8 or not. A lone surrogate becomes the three bytes that
// UTF-8 would give it, and is escaped again on the way out.
#pragma once

#include "base/memory.h"

namespace streamsort {

// The next quote, backslash or control byte. One must come before the end of padded memory.
[[gnu::always_inline]] inline const char* find_special_in_string(const char* at) {
#ifdef __SSE2__
  for (;; at += kVectorSize) {
    const auto bytes = load<__m128i>(at);
    const __m128i is_control = _mm_cmpeq_epi8(bytes, _mm_min_epu8(bytes, _mm_set1_epi8(' ' - 1)));
    const __m128i is_mark = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                         _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    if (const int hits = _mm_movemask_epi8(_mm_or_si128(is_control, is_mark))) {
      return at + __builtin_ctz(hits);
    }
  }
#else
  while (*at != '"' && *at != '\\' && static_cast<uint8_t>(*at) >= ' ') ++at;
  return at;
#endif
}

// The size of the escape that starts at this backslash, or 0 if it is not a valid one.
size_t size_of_escape(const char* backslash);
// `written` lies between a string's quotes, and its escapes are valid.
PaddedView unescaped(View written, Bytes& scratch);
void append_json_escape(uint32_t character, Bytes& out);
void append_json_string(View text, Bytes& out);

}  // namespace streamsort
