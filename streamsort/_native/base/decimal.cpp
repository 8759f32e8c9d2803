#include "base/decimal.h"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <vector>

#include "base/numeral.h"

namespace streamsort {
namespace {

constexpr size_t kLongestDouble = 1500;              // characters, with every place written out
constexpr int64_t kHugeExponent = int64_t{1} << 40;  // past any limit, and far from overflow
constexpr int64_t kInt128Digits = 38;

// Removes a sign, if there is one, and returns whether it was a minus.
bool take_sign(View& text) { return !take(text, '+') && take(text, '-'); }

std::string digits_of(unsigned __int128 value) {
  if (value <= UINT64_MAX) return std::to_string(static_cast<uint64_t>(value));
  return digits_of(value / 10) + static_cast<char>('0' + value % 10);
}

}  // namespace

Decimal::Decimal(bool negative, View digits, int64_t exponent) {
  take_while(digits, is_zero);
  if (digits.empty()) return;
  for (; digits.back() == '0'; digits.remove_suffix(1)) ++exponent;
  negative_ = negative;
  digits_ = digits;
  exponent_ = exponent;
}

Decimal::Decimal(__int128 units, int64_t scale)
    : Decimal(units < 0, digits_of(units < 0 ? 0 - static_cast<unsigned __int128>(units) : units),
              -scale) {}

Decimal::Decimal(double value) {
  // A binary fraction of n places is a decimal fraction of n places.
  int exponent;
  std::frexp(value, &exponent);
  char text[kLongestDouble];
  const int places = std::max(0, std::numeric_limits<double>::digits - exponent);
  const auto written =
      std::to_chars(text, text + sizeof text, value, std::chars_format::fixed, places);
  *this = *parse(between(text, written.ptr));
}

std::optional<Decimal> Decimal::parse(View text) {
  const bool negative = take_sign(text);
  if (!text.starts_with('.') && (text.empty() || !is_digit(text[0]))) return {};
  const char* const start = text.data();
  const auto [_, whole, fraction] = take_numeral(text);
  if (between(start, text.data()) == ".") return {};
  int64_t exponent = 0;
  if (take(text, 'e') || take(text, 'E')) {
    const bool downward = take_sign(text);
    const View digits = take_while(text, is_digit);
    if (digits.empty()) return {};
    for (const char c : digits) exponent = std::min(exponent * 10 + (c - '0'), kHugeExponent);
    if (downward) exponent = -exponent;
  }
  if (!text.empty()) return {};
  return Decimal(negative, std::string(whole).append(fraction),
                 exponent - static_cast<int64_t>(fraction.size()));
}

int Decimal::digit_at(int64_t power) const {
  return power >= exponent_ && power < magnitude() ? digits_[magnitude() - 1 - power] - '0' : 0;
}

int Decimal::compare_absolute(const Decimal& other) const {
  if (zero()) return other.zero() ? 0 : -1;
  if (other.zero()) return 1;
  if (magnitude() != other.magnitude()) return magnitude() < other.magnitude() ? -1 : 1;
  return std::clamp(digits_.compare(other.digits_), -1, 1);
}

int Decimal::compare(const Decimal& other) const {
  if (negative_ != other.negative_) return negative_ ? -1 : 1;
  return negative_ ? -compare_absolute(other) : compare_absolute(other);
}

Decimal Decimal::operator+(const Decimal& other) const {
  if (compare_absolute(other) < 0) return other + *this;
  const int sign = negative_ == other.negative_ ? 1 : -1;
  const int64_t lowest = std::min(exponent_, other.exponent_);
  std::string sum(magnitude() + 1 - lowest, '0');
  int carry = 0;
  for (int64_t power = lowest; power <= magnitude(); ++power) {
    const int digit = digit_at(power) + sign * other.digit_at(power) + carry;
    carry = digit < 0 ? -1 : digit / 10;
    sum[magnitude() - power] = static_cast<char>('0' + digit - 10 * carry);
  }
  return Decimal(negative_, sum, lowest);
}

Decimal Decimal::operator*(const Decimal& other) const {
  std::vector<uint32_t> columns(digits_.size() + other.digits_.size());
  for (size_t i = 0; i < digits_.size(); ++i) {
    for (size_t j = 0; j < other.digits_.size(); ++j) {
      columns[i + j + 1] += (digits_[i] - '0') * (other.digits_[j] - '0');
    }
  }
  std::string product(columns.size(), '0');
  uint32_t carry = 0;
  for (size_t i = columns.size(); i--; carry /= 10) {
    carry += columns[i];
    product[i] = static_cast<char>('0' + carry % 10);
  }
  return Decimal(negative_ != other.negative_, product, exponent_ + other.exponent_);
}

Decimal Decimal::whole_part() const {
  if (exponent_ >= 0) return *this;
  return Decimal(negative_, digits().substr(0, std::max<int64_t>(magnitude(), 0)), 0);
}

Decimal Decimal::divided(uint64_t divisor, size_t precision) const {
  if (zero()) return {};
  std::string quotient;
  unsigned __int128 remainder = 0;
  int64_t power = std::max<int64_t>(magnitude(), 0);
  const auto next_digit = [&] {
    remainder = remainder * 10 + digit_at(--power);
    const auto digit = static_cast<int>(remainder / divisor);
    remainder %= divisor;
    return digit;
  };
  while (power > 0 || quotient.size() < precision) {
    const int digit = next_digit();
    if (digit != 0 || !quotient.empty()) quotient += static_cast<char>('0' + digit);
  }
  const int64_t last = power;
  const int dropped = next_digit();
  const bool inexact = remainder != 0 || exponent_ < power;
  const bool odd = (quotient.back() - '0') % 2 == 1;
  const bool up = dropped > 5 || (dropped == 5 && (inexact || odd));
  return Decimal(negative_, quotient, last) + Decimal(negative_, up ? "1" : "", last);
}

std::string Decimal::plain() const {
  if (zero()) return "0";
  std::string text = negative_ ? "-" : "";
  if (exponent_ >= 0) return text.append(digits_).append(exponent_, '0');
  if (magnitude() <= 0) return text.append("0.").append(-magnitude(), '0').append(digits_);
  return text.append(digits_, 0, magnitude()).append(".").append(digits_, magnitude());
}

double Decimal::to_double() const {
  // Without a point, the locale has no say.
  const std::string text = (negative_ ? "-0" : "0") + digits_ + "e" + std::to_string(exponent_);
  return std::strtod(text.c_str(), nullptr);
}

std::optional<__int128> Decimal::to_integer() const {
  if (exponent_ < 0 || magnitude() > kInt128Digits) return {};
  __int128 value = 0;
  for (int64_t power = magnitude(); power--;) value = value * 10 + digit_at(power);
  return negative_ ? -value : value;
}

}  // namespace streamsort
