#include "keys/numerals.h"

namespace streamsort {
namespace {

constexpr size_t kLongCount = 126;  // from here on, a count takes four more bytes
// Keeps the first byte above kZeroMark for any magnitude within Decimal::kMaxPlaces.
constexpr int64_t kMagnitudeBias = 0xc000;

void append_digits(View first, View second, Bytes& out) {
  write_digits(first, second, out.extend((first.size() + second.size()) / 2 + 1));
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
