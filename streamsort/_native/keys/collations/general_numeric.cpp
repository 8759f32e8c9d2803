// GNU's -g: whatever strtold reads, to the precision of this machine's long double.
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "keys/collation.h"

namespace streamsort {
namespace {

enum Kind : uint8_t { kNoNumber, kNan, kNegative, kZero, kPositive };

constexpr size_t kNanBytes = 10;  // NaNs go by their bytes, and x86 leaves the rest undefined
constexpr int kInfiniteExponent = 0x7fff;
constexpr int kExponentBias = 0x8000;

// The exponent, and then the fraction, 64 bits at a time.
void append_positive(long double value, Bytes& out) {
  int exponent = kInfiniteExponent;
  long double fraction = std::isinf(value) ? 0 : std::frexp(value, &exponent);
  out.push_big_endian(exponent + kExponentBias, 2);
  for (int bits = 0; bits < std::numeric_limits<long double>::digits; bits += 64) {
    long double word;
    fraction = std::modf(std::ldexp(fraction, 64), &word);
    out.push_big_endian(static_cast<uint64_t>(word), 8);
  }
}

void append(PaddedView text, uint64_t /*seed*/, Bytes& out) {
  const std::string terminated(text);
  char* end;
  const long double value = std::strtold(terminated.c_str(), &end);
  if (end == terminated.c_str()) {
    out.push(kNoNumber);
  } else if (std::isnan(value)) {
    out.push(kNan);
    out.append(View(reinterpret_cast<const char*>(&value), std::min(sizeof value, kNanBytes)));
  } else if (value == 0) {
    out.push(kZero);
  } else {
    out.push(value < 0 ? kNegative : kPositive);
    const size_t start = out.size();
    append_positive(std::fabs(value), out);
    if (value < 0) out.invert_from(start);
  }
}

}  // namespace

const Collation kGeneralNumeric = {
    .name = "general-numeric",
    .append = append,
    .letter = "g",
    .option = "general-numeric-sort",
    .help = "compare floating-point numbers",
    .exclusive = true,
};

}  // namespace streamsort
