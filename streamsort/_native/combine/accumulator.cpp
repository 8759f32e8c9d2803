#include "combine/accumulator.h"

#include <functional>

namespace streamsort {
namespace {

// The units of two narrow tallies, at the larger of their scales.
struct Aligned {
  int64_t total;
  int64_t next;
};

// Empty if that takes more than 64 bits.
inline std::optional<Aligned> align(const NarrowTally& total, const NarrowTally& next) {
  Aligned units{total.units, next.units};
  for (uint8_t scale = total.scale; scale < next.scale; ++scale) {
    if (__builtin_mul_overflow(units.total, 10, &units.total)) return {};
  }
  for (uint8_t scale = next.scale; scale < total.scale; ++scale) {
    if (__builtin_mul_overflow(units.next, 10, &units.next)) return {};
  }
  return units;
}

void add(Tally& total, const Tally& next) {
  total.set(total.value() + next.value(), total.floating() || next.floating());
}

bool add_narrow(NarrowTally& total, const NarrowTally& next) {
  const auto units = align(total, next);
  int64_t sum;
  if (!units || __builtin_add_overflow(units->total, units->next, &sum)) return false;
  total.units = sum;
  total.scale = std::max(total.scale, next.scale);
  if (next.floating) total.floating = true;
  return true;
}

template <class Beats>
void keep(Tally& total, const Tally& next) {
  const int sign = next.value().compare(total.value());
  if (sign == 0 ? !next.floating() : Beats()(sign, 0)) total = next;
}

template <class Beats>
bool keep_narrow(NarrowTally& total, const NarrowTally& next) {
  const auto units = align(total, next);
  if (!units) return false;
  if (units->next == units->total ? !next.floating : Beats()(units->next, units->total)) {
    total = next;
  }
  return true;
}

}  // namespace

const Accumulator kAdd = {add, add_narrow};
const Accumulator kKeepLeast = {keep<std::less<>>, keep_narrow<std::less<>>};
const Accumulator kKeepGreatest = {keep<std::greater<>>, keep_narrow<std::greater<>>};

}  // namespace streamsort
