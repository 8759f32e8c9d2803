#include "columns/bins.h"

namespace streamsort {
namespace {

template <class Integer>
void append_floor_as(const Bin& bin, const Numeral& number, Bytes& out) {
  Integer value =
      Numeral{false, number.whole, number.fraction.substr(0, bin.scale)}.units<Integer>();
  for (size_t place = number.fraction.size(); place < bin.scale; ++place) value *= 10;
  // The digits that were cut off put a negative number below that value.
  if (number.negative) value = -value - (number.fraction.size() > bin.scale ? 1 : 0);
  value = bin.floor(value);
  char digits[2 * Bin::kMostDigits];
  char* const point = std::end(digits) - bin.scale;
  char* start = std::end(digits);
  for (Integer rest = value < 0 ? -value : value; rest > 0 || start > point; rest /= 10) {
    *--start = static_cast<char>('0' + rest % 10);
  }
  Numeral floor{value < 0, between(start, point), between(point, std::end(digits))};
  while (floor.fraction.ends_with('0')) floor.fraction.remove_suffix(1);
  append_plain(floor, out);
}

}  // namespace

bool Bin::append_floor(const Numeral& number, Bytes& out) const {
  const size_t digits = number.whole.size() + scale;
  if (digits > kMostDigits) return false;
  if (digits < kDigitsInWord) {
    append_floor_as<int64_t>(*this, number, out);
  } else {
    append_floor_as<__int128>(*this, number, out);
  }
  return true;
}

}  // namespace streamsort
