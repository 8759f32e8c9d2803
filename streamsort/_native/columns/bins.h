// Bins of equal width, for times and for numbers.
#pragma once

#include "columns/numbers.h"

namespace streamsort {

// Seconds for times. For numbers, it is units divided by ten to the power of the scale.
struct Bin {
  static constexpr size_t kMostDigits = 36;  // of a number at that scale

  explicit operator bool() const { return units != 0; }

  // The multiple of the width that is at or below the value, which is at the same scale.
  template <class Integer>
  Integer floor(Integer value) const {
    const Integer rest = value % units;
    return value - rest - (rest < 0 ? units : 0);
  }

  // Appends the number's floor, in plain decimal. False if the number is too long.
  bool append_floor(const Numeral& number, Bytes& out) const;

  int64_t units = 0;
  size_t scale = 0;
};

}  // namespace streamsort
