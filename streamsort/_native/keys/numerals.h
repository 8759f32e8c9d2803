// Decimal numbers of any length as bytes that compare by value, for collations and for ranks.
//
// Zero is the one byte kZeroMark. A positive number starts above that, with its size and then its
// digits. A negative number is the positive one, inverted.
#pragma once

#include "base/memory.h"
#include "base/numeral.h"

namespace streamsort {

constexpr uint8_t kZeroMark = 0x80;

// Two digits a byte, each plus one, and a zero half-byte to end them.
[[gnu::always_inline]] inline void write_digits(View first, View second, char* at) {
  const auto half_byte = [](char digit) { return digit - '0' + 1; };
  int pending = 0;  // the top half of a byte that waits for its other digit
  for (View digits : {first, second}) {
    if (pending != 0 && !digits.empty()) {
      *at++ = static_cast<char>(pending | half_byte(digits[0]));
      pending = 0;
      digits.remove_prefix(1);
    }
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
      *at++ = static_cast<char>(half_byte(digits[0]) << 4 | half_byte(digits[1]));
    }
    if (!digits.empty()) pending = half_byte(digits[0]) << 4;
  }
  *at = static_cast<char>(pending);
}

void append_numeral(const Numeral& number, Bytes& out);
// Does what `append_numeral(take_numeral(text), out)` would, and returns how many bytes that would
// take. It is for numerals of under 16 bytes, which it encodes with hardly a branch. For others,
// and for zero, it does nothing and returns 0.
size_t append_short_numeral(PaddedView text, Bytes& out);
// Makes longer runs of digits come later. The first byte is above kZeroMark.
void append_digit_count(size_t count, Bytes& out);

}  // namespace streamsort
