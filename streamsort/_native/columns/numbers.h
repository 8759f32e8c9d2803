// The numbers in a table's cells: how they are written, and bytes that compare as they do.
//
//   zero:      kZeroInKey, an ending
//   positive:  kZeroInKey + 1 + the digits before the point, two digits a byte, an ending
//   negative:  the mirror image of that
//
// Unlike a Numeral's own encoding, this leaves first bytes free for what is not a number, and it
// can be read back. So a group's key needs no other copy of the number.
#pragma once

#include "base/decimal.h"
#include "columns/short_digits.h"
#include "keys/numerals.h"

namespace streamsort {

// Once a mark is stated, the other one may group digits in threes.
enum class DecimalMark { unstated, point, comma };

struct Number : Numeral {
  bool is_plain = false;  // it is known to be spelt as `append_plain` would spell it
  // Most numbers in tables are short, and take no loop. For any other this is empty.
  ShortDigits short_digits = {};
};

// False unless all of `text` is a number within the limit on places. The digits are views of
// `scratch`.
bool read_any_number(View text, DecimalMark mark, Bytes& scratch, Number& number);

// The same, with a shortcut for plain numbers, whose digits stay in `text`.
bool read_long_number(const PaddedView& text, DecimalMark mark, Bytes& scratch, Number& number);

// The same again, with shortcuts for short ones.
[[gnu::always_inline]] inline bool read_number(const PaddedView& text, DecimalMark mark,
                                               Bytes& scratch, Number& number) {
  if (text.empty() || text[0] > '9') return false;
  number.short_digits = ShortDigits::of_count(text);
  if (!number.short_digits.empty()) {
    static_cast<Numeral&>(number) = {false, {text.data(), text.size()}, {}};
    number.is_plain = true;
    return true;
  }
  if (mark != DecimalMark::comma) {
    number.short_digits = ShortDigits::of_decimal(text, number);
    if (!number.short_digits.empty()) {
      number.is_plain = !number.fraction.empty() && text.back() != '0';
      return true;
    }
  }
  return read_long_number(text, mark, scratch, number);
}

// The sign of inf or Infinity, in any case, and otherwise 0.
int sign_of_infinity(View text);

// With no exponent, and no needless zero or sign.
void append_plain(const Numeral& number, Bytes& out);

// The first byte of any finite number's encoding lies between these two.
constexpr uint8_t kMinusInfinityInKey = 0;
constexpr uint8_t kInfinityInKey = 0x80;
constexpr uint8_t kZeroInKey = kInfinityInKey / 2;

// How a spelling compares with the plain one. If it differs, it follows the number.
enum Ending : uint8_t { kBeforePlain = 1, kPlain, kAfterPlain };

void append_any_number(const Numeral& number, uint8_t ending, bool reverse, Bytes& out);
void append_unusual_spelling(const Number& number, PaddedView spelling, bool reverse, Bytes& out);

// Equal numbers get the same bytes.
[[gnu::always_inline]] inline void append_number(const Number& number, bool reverse, Bytes& out) {
  if (number.short_digits.empty()) {
    append_any_number(number, kPlain, reverse, out);
    return;
  }
  const size_t count = number.whole.size();
  const size_t pairs = (number.digit_count() + 1) / 2;
  const uint64_t rest = number.short_digits.pairs() | uint64_t{kPlain} << 8 * pairs;
  const uint64_t first = reverse ? kZeroInKey - 1 - count : kZeroInKey + 1 + count;
  store(out.extend(1 + pairs + 1), first | (reverse ? ~rest : rest) << 8);
}

// Equal numbers then compare by their spellings.
[[gnu::always_inline]] inline void append_spelt_number(const Number& number, PaddedView spelling,
                                                       bool reverse, Bytes& out) {
  if (number.is_plain) {
    append_number(number, reverse, out);
  } else {
    append_unusual_spelling(number, spelling, reverse, out);
  }
}

// Removes either encoding from the front of `key`, and appends the spelling to `out`.
void take_number(View& key, bool reverse, Bytes& out);

}  // namespace streamsort
