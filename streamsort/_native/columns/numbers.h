// The numbers in a table's cells: how they are written, and bytes that compare as they do.
//
//   zero:      kZero, an ending
//   positive:  kZero + 1 + the digits before the point, two digits a byte, an ending
//   negative:  the mirror image of that
//
// Unlike a Numeral's own encoding, this leaves first bytes free for what is not a number, and it
// can be read back. So a group's key needs no other copy of the number.
#pragma once

#include "keys/numerals.h"

namespace streamsort {

// Once a mark is stated, the other one may group digits in threes.
enum class DecimalMark { unstated, point, comma };

struct Number : Numeral {
  bool is_plain = false;  // it is known to be spelt as `append_plain` would spell it
};

inline bool may_be_in_number(char c) {
  return c == '.' || c == ',' || c == '+' || c == 'e' || c == 'E' || is_blank(c);
}

bool read_unusual_number(View text, DecimalMark mark, Bytes& scratch, Number& number);

// False unless all of `text` is a number within the limit on places. The digits are views of
// `text` or of `scratch`.
[[gnu::always_inline]] inline bool read_number(View text, DecimalMark mark, Bytes& scratch,
                                               Number& number) {
  if (text.empty() || text[0] > '9') return false;
  View rest = text;
  static_cast<Numeral&>(number) = take_numeral(rest);
  if (!rest.empty() && !may_be_in_number(rest[0])) return false;
  const View absolute = text.substr(number.negative ? 1 : 0);
  if (!rest.empty() || absolute.empty() || !is_digit(absolute[0]) ||
      text.size() > Decimal::kMaxPlaces || mark == DecimalMark::comma) {
    return read_unusual_number(text, mark, scratch, number);
  }
  const size_t after_whole = number.fraction.empty() ? 0 : 1 + number.fraction.size();
  number.is_plain = absolute.size() == std::max<size_t>(1, number.whole.size()) + after_whole &&
                    !(number.negative && number.zero());
  return true;
}

// With no exponent, and no needless zero or sign.
void append_plain(const Numeral& number, Bytes& out);

// The first byte of any number's encoding is below this.
constexpr uint8_t kPastNumbers = 0x80;

// Equal numbers get the same bytes.
void append_number(const Number& number, bool reverse, Bytes& out);
// Equal numbers then compare by their spellings.
void append_spelt_number(const Number& number, PaddedView spelling, bool reverse, Bytes& out);
// Removes either encoding from the front of `key`, and appends the spelling to `out`.
void take_number(View& key, bool reverse, Bytes& out);

}  // namespace streamsort
