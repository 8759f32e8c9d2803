#include "keys/reals.h"

#include <charconv>
#include <cmath>

#include "keys/numerals.h"

namespace streamsort {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;
constexpr uint8_t kExact = 1;  // with 0 for a number below its double, and 2 for one above
constexpr int64_t kLongMagnitude = 127;

void append_double(double nearest, int side, Bytes& out) {
  const auto bits = std::bit_cast<uint64_t>(nearest + 0.0);  // which makes -0.0 into 0.0
  const uint64_t if_negative = 0 - (bits >> 63);
  char* const at = out.extend(sizeof bits + 1);
  store(at, __builtin_bswap64(bits ^ (if_negative | kSignBit)));
  at[sizeof bits] = static_cast<char>(kExact + side);
}

// Numbers that get this far agree in sign. The digits have no zeros at either end.
void append_digits(bool negative, int64_t magnitude, View digits, Bytes& out) {
  const size_t start = out.size();
  out.push(kZeroMark + std::clamp(magnitude, -kLongMagnitude, kLongMagnitude));
  if (std::abs(magnitude) >= kLongMagnitude) out.push_big_endian(magnitude ^ kSignBit, 8);
  write_digits(digits, {}, out.extend(digits.size() / 2 + 1));
  if (negative) out.invert_from(start);
}

}  // namespace

void append_real(double value, Bytes& out) { append_double(value, 0, out); }

void append_real(int64_t value, Bytes& out) {
  constexpr double kPastInt64 = 0x1p63;
  const auto nearest = static_cast<double>(value);
  const __int128 whole = nearest < kPastInt64 ? static_cast<int64_t>(nearest) : __int128{1} << 63;
  if (value == whole) {
    append_double(nearest, 0, out);
    return;
  }
  append_double(nearest, value > whole ? 1 : -1, out);
  char text[20];
  View digits = between(text, std::to_chars(text, std::end(text), value).ptr);
  take(digits, '-');
  const auto magnitude = static_cast<int64_t>(digits.size());
  while (digits.ends_with('0')) digits.remove_suffix(1);
  append_digits(value < 0, magnitude, digits, out);
}

void append_real(const Decimal& value, Bytes& out) {
  const double nearest = value.to_double();
  const int past_any = nearest > 0 ? -1 : 1;
  const int side = std::isinf(nearest) ? past_any : value.compare(Decimal(nearest));
  append_double(nearest, side, out);
  if (side != 0) append_digits(value.negative(), value.magnitude(), value.digits(), out);
}

}  // namespace streamsort
