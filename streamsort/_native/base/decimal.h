// Exact decimal numbers of any length. Tallies use them only when 128 bits will not do.
// A value has one form: its digits have no zeros at either end, and zero has no sign.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"

namespace streamsort {

class Decimal {
 public:
  // Places allowed on each side of the point; every double fits.
  static constexpr int64_t kMaxPlaces = 2000;
  // What a quotient is rounded to in text. It is enough to tell any two doubles apart.
  static constexpr size_t kRoundedDigits = 17;

  Decimal() = default;
  // The value is units / 10^scale.
  Decimal(__int128 units, int64_t scale);
  // `value` must be finite.
  explicit Decimal(double value);
  // Reads a sign, digits, a point and an exponent. Empty if anything else is there.
  static std::optional<Decimal> parse(View text);

  bool negative() const { return negative_; }
  bool zero() const { return digits_.empty(); }
  // The value is 0.digits times ten to the power `magnitude`.
  View digits() const { return digits_; }
  int64_t magnitude() const { return exponent_ + static_cast<int64_t>(digits_.size()); }
  int64_t decimal_places() const { return std::max<int64_t>(0, -exponent_); }

  bool is_within_limit() const { return std::max(magnitude(), decimal_places()) <= kMaxPlaces; }

  // Gives -1, 0 or 1.
  int compare(const Decimal& other) const;
  Decimal operator+(const Decimal& other) const;
  Decimal operator-() const { return Decimal(!negative_, digits_, exponent_); }
  Decimal operator-(const Decimal& other) const { return *this + -other; }
  Decimal operator*(const Decimal& other) const;
  // Rounds half to even at `precision` significant digits, but never within the integer part.
  Decimal divided(uint64_t divisor, size_t precision) const;

  // Rounds toward zero.
  Decimal whole_part() const;

  // With no exponent.
  std::string plain() const;
  // The nearest double, which may be infinite.
  double to_double() const;
  // Empty unless the value is whole and has under 39 digits.
  std::optional<__int128> to_integer() const;

 private:
  Decimal(bool negative, View digits, int64_t exponent);
  int compare_absolute(const Decimal& other) const;
  int digit_at(int64_t power) const;

  bool negative_ = false;
  std::string digits_;
  int64_t exponent_ = 0;  // the power of ten of the last digit
};

}  // namespace streamsort
