#include "keys/numerals.h"

namespace streamsort {
namespace {

constexpr size_t kLongCount = 126;  // from here on, a count takes four more bytes
// Keeps the first byte above kZeroMark for any magnitude within Decimal::kMaxPlaces.
constexpr int64_t kMagnitudeBias = 0xc000;

// Two digits a byte, each plus one, and a zero half-byte to end them.
void append_digits(View first, View second, Bytes& out) {
  char* at = out.extend((first.size() + second.size()) / 2 + 1);
  const auto half_byte = [](char digit) { return digit - '0' + 1; };
  int pending = 0;  // the top half of a byte that waits for its other digit
  for (View digits : {first, second}) {
    if (pending != 0 && !digits.empty()) {
      *at++ = static_cast<char>(pending | half_byte(digits[0]));
      pending = 0;
      digits.remove_prefix(1);
    }
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
      *at++ = static_cast<char>(half_byte(digits[0]) << 4 | half_byte(digits[1]));
    }
    if (!digits.empty()) pending = half_byte(digits[0]) << 4;
  }
  *at = static_cast<char>(pending);
}

}  // namespace

void append_digit_count(size_t count, Bytes& out) {
  out.push(static_cast<uint8_t>(kZeroMark + 1 + std::min(count, kLongCount)));
  if (count >= kLongCount) out.push_big_endian(count, 4);
}

void Numeral::append(Bytes& out) const {
  if (zero()) {
    out.push(kZeroMark);
    return;
  }
  const size_t start = out.size();
  append_digit_count(whole.size(), out);
  append_digits(whole, fraction, out);
  if (negative) out.invert_from(start);
}

void append_decimal(const Decimal& number, Bytes& out) {
  if (number.zero()) {
    out.push(kZeroMark);
    return;
  }
  const size_t start = out.size();
  out.push_big_endian(kMagnitudeBias + number.magnitude(), 2);
  append_digits(number.digits(), {}, out);
  if (number.negative()) out.invert_from(start);
}

}  // namespace streamsort
