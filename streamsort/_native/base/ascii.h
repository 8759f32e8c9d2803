// Classes of characters, and taking them off the front of a view. The locale has no say.
#pragma once

#include "base/bytes.h"

namespace streamsort {

constexpr char kLowerCaseBit = 'a' - 'A';

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_zero(char c) { return c == '0'; }
inline bool is_letter(char c) { return (c | kLowerCaseBit) >= 'a' && (c | kLowerCaseBit) <= 'z'; }
inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n'; }
inline bool is_printable(char c) { return c >= ' ' && c <= '~'; }
inline char to_upper(char c) { return is_letter(c) ? static_cast<char>(c & ~kLowerCaseBit) : c; }

// Removes the bytes at the front of `text` that pass `test`, and returns them.
template <class Test>
[[gnu::always_inline]] inline View take_while(View& text, Test test) {
  size_t size = 0;
  while (size < text.size() && test(text[size])) ++size;
  const View taken(text.data(), size);
  text.remove_prefix(size);
  return taken;
}

// Removes `prefix` from the front of `text`, if it is there.
[[gnu::always_inline]] inline bool take(View& text, View prefix) {
  // Unlike starts_with, this is no call to memcmp where the prefix is a constant.
  if (text.size() < prefix.size() || __builtin_memcmp(text.data(), prefix.data(), prefix.size())) {
    return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

[[gnu::always_inline]] inline bool take(View& text, char first) {
  if (!text.starts_with(first)) return false;
  text.remove_prefix(1);
  return true;
}

inline bool equal_in_any_case(View text, View upper_case) {
  return std::ranges::equal(text, upper_case, {}, to_upper);
}

inline View trimmed(View text) {
  take_while(text, is_blank);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace streamsort
