// Text in UTF-8.
#pragma once

#include "base/memory.h"

namespace streamsort {

bool is_utf8(View text, bool allows_surrogates);

// A surrogate is encoded like any other character.
inline void append_utf8(uint32_t character, Bytes& out) {
  constexpr uint32_t kLimits[] = {0x80, 0x800, 0x10000};
  constexpr uint8_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  auto following =
      std::ranges::count_if(kLimits, [&](uint32_t limit) { return character >= limit; });
  out.push(kLeads[following] | character >> 6 * following);
  while (following--) out.push(0x80 | (character >> 6 * following & 0x3f));
}

}  // namespace streamsort
