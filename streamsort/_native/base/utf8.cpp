#include "base/utf8.h"

namespace streamsort {
namespace {

// Removes a character of two to four bytes, in its shortest form. False if there is none.
bool take_wide_character(View& text, bool allows_surrogates) {
  constexpr uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto size = static_cast<size_t>(std::countl_one(static_cast<uint8_t>(text[0])));
  if (size < 2 || size > 4 || text.size() < size) return false;
  uint32_t character = text[0] & (0x7f >> size);
  for (const char c : text.substr(1, size - 1)) {
    if ((c & 0xc0) != 0x80) return false;
    character = character << 6 | (c & 0x3f);
  }
  text.remove_prefix(size);
  const bool is_surrogate = character >= 0xd800 && character < 0xe000;
  return character >= kLeast[size] && character <= 0x10ffff && (allows_surrogates || !is_surrogate);
}

}  // namespace

bool is_utf8(View text, bool allows_surrogates) {
  constexpr uint64_t kTopBits = 0x8080808080808080;
  constexpr size_t kStep = 4 * sizeof(uint64_t);
  while (!text.empty()) {
    const auto word = [&](size_t index) { return load<uint64_t>(text.data() + 8 * index); };
    while (text.size() >= kStep && ((word(0) | word(1) | word(2) | word(3)) & kTopBits) == 0) {
      text.remove_prefix(kStep);
    }
    while (!text.empty() && static_cast<uint8_t>(text[0]) < 0x80) text.remove_prefix(1);
    if (!text.empty() && !take_wide_character(text, allows_surrogates)) return false;
  }
  return true;
}

}  // namespace streamsort
