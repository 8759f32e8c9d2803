#include "combine/arithmetic.h"

#include <cmath>

#include "base/square_root.h"
#include "combine/accumulator.h"

namespace streamsort {
namespace {

using Unsigned = unsigned __int128;

constexpr int kRoundedDigits = Decimal::kRoundedDigits;

Tally narrow_tally(__int128 units, int scale) {
  Tally result;
  result.narrow().assign(NarrowTally::of(units, scale));
  return result;
}

// `sign` is for the second.
Tally sum_of(const Tally& one, const Tally& other, int sign) {
  const int scale = std::max(one.narrow().scale, other.narrow().scale);
  const auto rescale = [&](const Tally& term, int term_sign, __int128& units) {
    const __int128 factor = term_sign * kPowersOfTen[scale - term.narrow().scale];
    return !term.is_wide() && !__builtin_mul_overflow(term.narrow().units, factor, &units);
  };
  __int128 first, second, units;
  if (rescale(one, 1, first) && rescale(other, sign, second) &&
      !__builtin_add_overflow(first, second, &units)) {
    return narrow_tally(units, scale);
  }
  return Tally(sign > 0 ? one.value() + other.value() : one.value() - other.value());
}

bool fits_word(const Tally& number) {
  return !number.is_wide() && number.narrow().units == static_cast<int64_t>(number.narrow().units);
}

int digits_in(Unsigned number) {
  const auto high = static_cast<uint64_t>(number >> 64);
  const int bits = high ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(number));
  const int fewest = bits * 1233 >> 12;  // that is the logarithm of 2
  return fewest + (number >= static_cast<Unsigned>(kPowersOfTen[fewest]));
}

// Two positive numbers, of which the first has under 37 digits.
struct Fraction {
  // As Decimal has it.
  int magnitude() const {
    const int more = digits_in(numerator) - digits_in(denominator);
    const bool starts_high = more >= 0 ? numerator >= denominator * power(more)
                                       : numerator * power(-more) >= denominator;
    return more + starts_high;
  }

  // The quotient and the remainder, once the numerator has more zeros. The quotient must fit.
  std::pair<Unsigned, uint64_t> divided(int zeros) const {
    Unsigned whole = 0, rest = numerator;
    do {
      const int step = std::min(zeros, NarrowTally::kMaxDigits - digits_in(rest));
      rest *= power(step);
      const Unsigned more = rest / denominator;
      whole = whole * power(step) + more;
      rest -= more * denominator;
      zeros -= step;
    } while (zeros > 0);
    return {whole, static_cast<uint64_t>(rest)};
  }

  static Unsigned power(int exponent) { return kPowersOfTen[exponent]; }

  Unsigned numerator;
  uint64_t denominator;
};

// `twice` is the whole part of twice the number.
__int128 rounded_half_to_even(uint64_t twice, bool is_exact) {
  const bool is_tie_to_be_lowered = is_exact && twice % 4 == 1;
  return (twice + !is_tie_to_be_lowered) / 2;
}

// Of a number from 10^32 to 10^35, whose root a double misses by a few dozen at most.
uint64_t whole_root(Unsigned number) {
  const double estimate = std::sqrt(static_cast<double>(number));
  auto root = static_cast<uint64_t>(estimate);
  const auto excess = static_cast<__int128>(number - Unsigned{root} * root);
  root += static_cast<int64_t>(static_cast<double>(excess) / (2 * estimate)) + 1;
  while (Unsigned{root} * root > number) --root;
  return root;
}

}  // namespace

Tally whole_number(uint64_t value) { return narrow_tally(value, 0); }

Tally operator+(const Tally& one, const Tally& other) { return sum_of(one, other, 1); }

Tally operator-(const Tally& one, const Tally& other) { return sum_of(one, other, -1); }

Tally operator*(const Tally& one, const Tally& other) {
  const int scale = one.narrow().scale + other.narrow().scale;
  __int128 units;
  if (one.is_wide() || other.is_wide() || scale > NarrowTally::kMaxDigits ||
      __builtin_mul_overflow(one.narrow().units, other.narrow().units, &units)) {
    return Tally(one.value() * other.value());
  }
  return narrow_tally(units, scale);
}

uint64_t whole_part(const Tally& number) {
  if (number.is_wide()) return static_cast<uint64_t>(*number.value().whole_part().to_integer());
  return static_cast<uint64_t>(number.narrow().units / kPowersOfTen[number.narrow().scale]);
}

Tally quotient(const Tally& dividend, uint64_t divisor) {
  const __int128 units = dividend.narrow().units;
  if (fits_word(dividend) && units != 0) {
    const auto size = static_cast<Unsigned>(units < 0 ? -units : units);
    const int zeros = kRoundedDigits - Fraction{size, divisor}.magnitude();
    const int places = zeros + dividend.narrow().scale;
    if (zeros >= 0 && places <= NarrowTally::kMaxDigits) {
      const auto [twice, rest] = Fraction{2 * size, divisor}.divided(zeros);
      const __int128 rounded = rounded_half_to_even(static_cast<uint64_t>(twice), rest == 0);
      return narrow_tally(units < 0 ? -rounded : rounded, places);
    }
  }
  return Tally(dividend.value().divided(divisor, kRoundedDigits));
}

Tally root_of_quotient(const Tally& dividend, const Tally& divisor) {
  const NarrowTally& top = dividend.narrow();
  const bool is_narrow = !dividend.is_wide() && top.units > 0 && top.units < kPowersOfTen[36] &&
                         top.scale % 2 == 0 && fits_word(divisor) && divisor.narrow().scale == 0;
  if (is_narrow) {
    const Fraction square{static_cast<Unsigned>(top.units),
                          static_cast<uint64_t>(divisor.narrow().units)};
    const int zeros = kRoundedDigits - ((square.magnitude() + 1) >> 1);
    const int places = zeros + top.scale / 2;
    if (zeros >= 0 && places <= NarrowTally::kMaxDigits) {
      const auto [fourfold, rest] =
          Fraction{4 * square.numerator, square.denominator}.divided(2 * zeros);
      const uint64_t twice = whole_root(fourfold);
      const bool is_exact = rest == 0 && Unsigned{twice} * twice == fourfold;
      return narrow_tally(rounded_half_to_even(twice, is_exact), places);
    }
  }
  return Tally(root_of_quotient(dividend.value(), divisor.value(), kRoundedDigits));
}

}  // namespace streamsort
