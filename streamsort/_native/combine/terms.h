// A table's number as the tally of one value.
#pragma once

#include "columns/numbers.h"
#include "combine/aggregates.h"

namespace streamsort {

// The shortcut, which for kNeedsSquares gives the square. False if the number is too long.
[[gnu::always_inline]] inline bool set_narrow_term(Need fact, const Number& number,
                                                   NarrowTally& term) {
  const size_t digits = number.digit_count();
  __int128 units;
  if (!number.short_digits.empty()) {
    units = number.short_digits.value(digits);
  } else if (digits <= kDigitsInWord) {
    units = number.units<uint64_t>();  // whose square is still narrow
  } else if (digits <= NarrowTally::kMaxDigits && fact != kNeedsSquares) {
    units = number.units<__int128>();
  } else {
    return false;
  }
  const size_t scale = number.fraction.size();
  term = fact == kNeedsSquares ? NarrowTally::of(units * units, 2 * scale)
                               : NarrowTally::of(number.negative ? -units : units, scale);
  return true;
}

inline Tally tally_of(const Numeral& number) {
  Bytes text;
  append_plain(number, text);
  return Tally(*Decimal::parse(text.view()));
}

}  // namespace streamsort
