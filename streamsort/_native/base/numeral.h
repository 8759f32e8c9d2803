// The one scanner of a number's digits. Whatever reads numbers starts from it, and adds what its
// own rules allow besides, such as an exponent or marks between thousands.
#pragma once

#include "base/ascii.h"

namespace streamsort {

struct Numeral {
  bool zero() const { return whole.empty() && fraction.empty(); }
  size_t digit_count() const { return whole.size() + fraction.size(); }

  // The digits as one whole number, which must fit.
  template <class Integer>
  [[gnu::always_inline]] Integer units() const {
    Integer units = 0;
    for (const char digit : whole) units = 10 * units + (digit - '0');
    for (const char digit : fraction) units = 10 * units + (digit - '0');
    return units;
  }

  bool negative = false;
  View whole;     // no leading zeros
  View fraction;  // no trailing zeros
};

constexpr size_t kDigitsInWord = 19;  // of 64 bits, with no sign

// Removes -?[0-9]*(\.[0-9]*)? from the front of `text`.
[[gnu::always_inline]] inline Numeral take_numeral(View& text) {
  Numeral numeral;
  numeral.negative = take(text, '-');
  take_while(text, is_zero);
  numeral.whole = take_while(text, is_digit);
  if (take(text, '.')) numeral.fraction = take_while(text, is_digit);
  while (numeral.fraction.ends_with('0')) numeral.fraction.remove_suffix(1);
  return numeral;
}

}  // namespace streamsort
