// Exact sums of a table's numbers. Doubles are often written with all their 17 digits, at scales
// that differ, so these have 128 bits where a Tally has 64.
#pragma once

#include <array>

#include "columns/numbers.h"

namespace streamsort {

// A number of a fixed size, so that it can be updated inside a frame.
struct __attribute__((packed)) NarrowSum {
  static constexpr size_t kMaxDigits = 38;

  static size_t digits_in(const Numeral& number) {
    return number.whole.size() + number.fraction.size();
  }

  // `number` has at most kMaxDigits digits.
  [[gnu::always_inline]] static NarrowSum of(const Number& number) {
    if (!number.short_count.empty()) return {number.short_count.value(number.whole.size()), 0};
    constexpr size_t kDigitsInWord = 19;
    const __int128 units = digits_in(number) <= kDigitsInWord ? units_of<uint64_t>(number)
                                                              : units_of<__int128>(number);
    return {number.negative ? -units : units, static_cast<uint8_t>(number.fraction.size())};
  }

  // For a number of at most half of kMaxDigits.
  NarrowSum squared() const { return {units * units, static_cast<uint8_t>(2 * scale)}; }

  // False, with nothing changed, if the sum would not fit.
  [[gnu::always_inline]] bool add(NarrowSum next) {
    NarrowSum total = *this;
    if (total.scale < next.scale) std::swap(total, next);
    __int128 aligned = next.units;
    if (total.scale != next.scale &&
        __builtin_mul_overflow(next.units, kPowersOfTen[total.scale - next.scale], &aligned)) {
      return false;
    }
    __int128 sum;
    if (__builtin_add_overflow(total.units, aligned, &sum)) return false;
    *this = {sum, total.scale};
    return true;
  }

  Decimal value() const { return Decimal(units, scale); }

  __int128 units = 0;  // the value is units / 10^scale
  uint8_t scale = 0;

 private:
  static constexpr auto kPowersOfTen = [] {
    std::array<__int128, kMaxDigits + 1> powers = {1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();

  template <class Integer>
  [[gnu::always_inline]] static Integer units_of(const Numeral& number) {
    Integer units = 0;
    for (const char digit : number.whole) units = 10 * units + (digit - '0');
    for (const char digit : number.fraction) units = 10 * units + (digit - '0');
    return units;
  }
};

// A sum of any size.
class Sum {
 public:
  void add(const NarrowSum& next) {
    if (narrow_.add(next)) return;
    add(narrow_.value());
    narrow_ = next;
  }
  void add(const Decimal& next) { rest_ = rest_ + next; }
  Decimal value() const { return rest_.zero() ? narrow_.value() : rest_ + narrow_.value(); }

 private:
  NarrowSum narrow_;
  Decimal rest_;
};

}  // namespace streamsort
