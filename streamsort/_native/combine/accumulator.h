// How two tallies of one fact become one: they are added, or the least or the greatest is kept.
//
// Tallies meet in an order that depends on buffers and threads, so each way is exact, associative
// and commutative. A sum is a float if either side is, and an integer wins against an equal float.
#pragma once

#include <array>

#include "combine/aggregates.h"

namespace streamsort {

inline constexpr auto kPowersOfTen = [] {
  std::array<__int128, NarrowTally::kMaxDigits + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

inline bool is_added(Need fact) { return (fact & (kNeedsSum | kNeedsSquares)) != 0; }

// `sign` is that of the next value less the total.
inline bool wins(Need fact, int sign, bool is_floating) {
  return sign == 0 ? !is_floating : (sign < 0) == (fact == kNeedsLeast);
}

// The shortcut. False, with nothing changed, if either is wide or the result would be.
[[gnu::always_inline]] inline bool accumulate(Need fact, NarrowTally& total,
                                              const NarrowTally& next) {
  using enum NarrowTally::Form;
  if (total.form != narrow || next.form != narrow) [[unlikely]] {
    if (total.form == wide || next.form == wide) return false;
    if (total.form == empty) total.assign(next);
    return true;
  }
  __int128 total_units = total.units;
  __int128 next_units = next.units;
  const uint8_t scale = std::max(total.scale, next.scale);
  if (total.scale != next.scale) {
    __int128& coarser = total.scale < scale ? total_units : next_units;
    const int places = scale - std::min(total.scale, next.scale);
    if (__builtin_mul_overflow(coarser, kPowersOfTen[places], &coarser)) return false;
  }
  if (!is_added(fact)) {
    const int sign = (next_units > total_units) - (next_units < total_units);
    if (wins(fact, sign, next.floating)) total.assign(next);
    return true;
  }
  if (__builtin_add_overflow(total_units, next_units, &total_units)) return false;
  total.units = total_units;
  total.scale = scale;
  if (next.floating) total.floating = true;
  return true;
}

inline void accumulate(Need fact, Tally& total, const Tally& next) {
  if (accumulate(fact, total.narrow(), next.narrow()) || next.is_empty()) return;
  if (is_added(fact)) {
    total.set(total.value() + next.value(), total.floating() || next.floating());
  } else if (total.is_empty() || wins(fact, next.value().compare(total.value()), next.floating())) {
    total = next;
  }
}

}  // namespace streamsort
