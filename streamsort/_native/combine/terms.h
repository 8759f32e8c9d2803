// A table's number as the tally of one value.
#pragma once

#include "columns/numbers.h"
#include "combine/aggregates.h"

namespace streamsort {

template <class Integer>
[[gnu::always_inline]] inline Integer units_of(const Numeral& number) {
  Integer units = 0;
  for (const char digit : number.whole) units = 10 * units + (digit - '0');
  for (const char digit : number.fraction) units = 10 * units + (digit - '0');
  return units;
}

// The shortcut, which for kNeedsSquares gives the square. False if the number is too long.
[[gnu::always_inline]] inline bool set_narrow_term(Need fact, const Number& number,
                                                   NarrowTally& term) {
  constexpr size_t kDigitsInWord = 19;  // whose square is still narrow
  const size_t digits = number.whole.size() + number.fraction.size();
  __int128 units;
  if (!number.short_count.empty()) {
    units = number.short_count.value(number.whole.size());
  } else if (digits <= kDigitsInWord) {
    units = units_of<uint64_t>(number);
  } else if (digits <= NarrowTally::kMaxDigits && fact != kNeedsSquares) {
    units = units_of<__int128>(number);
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
