#include "base/square_root.h"

#include <cmath>

namespace streamsort {
namespace {

constexpr int64_t kDigitsInDouble = 15;

// The number's digits as a fraction from 0.1 to 1, since the number itself may be past any double.
double leading_digits(const Decimal& number) {
  double fraction = 0;
  double unit = 1;
  for (const char digit : number.digits().substr(0, kDigitsInDouble + 2)) {
    unit /= 10;
    fraction += (digit - '0') * unit;
  }
  return number.negative() ? -fraction : fraction;
}

// The whole part of `fraction` times ten to the `power`.
Decimal whole_estimate(double fraction, int64_t power) {
  const auto units = static_cast<int64_t>(fraction * std::pow(10.0, kDigitsInDouble));
  return Decimal(units, kDigitsInDouble - power).whole_part();
}

// The nearest whole number to the root, which is at least 1. This is Newton's method, with exact
// remainders and estimated steps.
Decimal whole_root(const Decimal& dividend, const Decimal& divisor) {
  const int64_t power = dividend.magnitude() - divisor.magnitude();
  const double quotient = leading_digits(dividend) / leading_digits(divisor);
  Decimal root = whole_estimate(std::sqrt(power % 2 == 0 ? quotient : 10 * quotient), power >> 1);
  Decimal remainder;
  Decimal half_slope;
  for (;;) {
    half_slope = divisor * root;
    remainder = dividend - half_slope * root;
    const Decimal step = whole_estimate(leading_digits(remainder) / leading_digits(half_slope) / 2,
                                        remainder.magnitude() - half_slope.magnitude());
    if (step.zero()) break;
    root = root + step;
  }

  // The sign of the remainder at half a unit above, and at half a unit below.
  const Decimal quarter = divisor * Decimal(25, 2);
  const int above = remainder.compare(half_slope + quarter);
  const int below = remainder.compare(quarter - half_slope);
  const bool is_odd = (root.plain().back() - '0') % 2 == 1;
  if (above > 0 || (above == 0 && is_odd)) return root + Decimal(1, 0);
  if (below < 0 || (below == 0 && is_odd)) return root - Decimal(1, 0);
  return root;
}

}  // namespace

Decimal root_of_quotient(const Decimal& dividend, const Decimal& divisor, size_t precision) {
  if (dividend.zero()) return {};
  int64_t magnitude = dividend.magnitude() - divisor.magnitude();
  if (dividend.digits() >= divisor.digits()) ++magnitude;
  const int64_t root_magnitude = (magnitude + 1) >> 1;
  const int64_t places = std::max<int64_t>(0, static_cast<int64_t>(precision) - root_magnitude);
  return whole_root(dividend * Decimal(1, -2 * places), divisor) * Decimal(1, places);
}

}  // namespace streamsort
