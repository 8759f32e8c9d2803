#include "collation.h"

#include <cmath>
#include <cstdlib>

namespace streamsort {
namespace {

constexpr uint8_t kZero = 0x80;  // positive numbers start above it; negative ones are inverted

// GNU sort on x86 takes this byte for a thousands separator in the C locale.
constexpr char kGnuThousands = '\x80';

bool is_zero(char c) { return c == '0'; }
char upper(char c) { return is_letter(c) ? c & ~32 : c; }

// Longer runs of digits come later. The first byte is above kZero.
void append_length(size_t length, Bytes& out) {
  out.push(static_cast<uint8_t>(kZero + 1 + std::min<size_t>(length, 126)));
  if (length >= 126) out.push_big_endian(length, 4);
}

// Two digits a byte, each plus one, and a zero half-byte to end them.
void append_digits(View first, View second, Bytes& out) {
  char* at = out.extend((first.size() + second.size()) / 2 + 1);
  const auto half = [](char digit) { return digit - '0' + 1; };
  int pending = 0;
  for (View digits : {first, second}) {
    if (pending && !digits.empty()) {
      *at++ = static_cast<char>(std::exchange(pending, 0) | half(digits[0]));
      digits.remove_prefix(1);
    }
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
      *at++ = static_cast<char>(half(digits[0]) << 4 | half(digits[1]));
    }
    if (!digits.empty()) pending = half(digits[0]) << 4;
  }
  *at = static_cast<char>(pending);
}

// The number that starts a field: -?[0-9]*(\.[0-9]*)?
struct Numeral {
  explicit Numeral(View& text) : negative(take(text, "-")), whole(take_while(text, is_digit)) {
    if (take(text, ".")) fraction = take_while(text, is_digit);
    take_while(whole, is_zero);
    while (!fraction.empty() && is_zero(fraction.back())) fraction.remove_suffix(1);
  }

  bool zero() const { return whole.empty() && fraction.empty(); }

  void append(Bytes& out) const {
    if (zero()) return out.push(kZero);
    const size_t start = out.size();
    append_length(whole.size(), out);
    append_digits(whole, fraction, out);
    if (negative) out.invert_from(start);
  }

  bool negative;
  View whole, fraction;
};

// The part of a version that is compared first: all but a suffix like `.tar.gz`.
View without_suffix(View text) {
  const auto starts_word = [](char c) { return is_letter(c) || c == '~'; };
  size_t end = text.size();
  for (size_t at = end; at--;) {
    if (text[at] == '.' && at + 1 < end && starts_word(text[at + 1])) {
      end = at;
    } else if (!starts_word(text[at]) && !is_digit(text[at])) {
      break;
    }
  }
  return text.substr(0, end);
}

void append_version_part(View text, Bytes& out) {
  enum : uint8_t { kTilde = 1, kEndOfWord = 2, kPunctuation = 0xff };
  do {
    for (const char c : take_while(text, [](char c) { return !is_digit(c); })) {
      if (c != '~' && !is_letter(c)) out.push(kPunctuation);
      out.push(c == '~' ? uint8_t{kTilde} : static_cast<uint8_t>(c));
    }
    out.push(kEndOfWord);
    take_while(text, is_zero);
    const View digits = take_while(text, is_digit);
    append_length(digits.size(), out);
    out.append(digits);
  } while (!text.empty());
  out.push(kEndOfWord);
}

}  // namespace

void append_hadoop_numeric(View text, Bytes& out) { Numeral(text).append(out); }

void append_gnu_numeric(View text, Bytes& out) {
  take_while(text, is_blank);
  View rest = text;
  const Numeral numeral(rest);
  if (rest.empty() || rest[0] != kGnuThousands) return numeral.append(out);
  rest = text;
  std::string joined(take(rest, "-") ? "-0" : "0");
  for (const char c : take_while(rest, [](char c) { return is_digit(c) || c == kGnuThousands; })) {
    if (is_digit(c)) joined += c;
  }
  append_hadoop_numeric(joined.append(rest), out);
}

void append_human_numeric(View text, Bytes& out) {
  take_while(text, is_blank);
  View rest = text;
  const Numeral numeral(rest);
  int unit = 0;
  if (!numeral.zero() && !rest.empty()) {
    unit = rest[0] == 'k' ? 1 : static_cast<int>(View("KMGTPEZY").find(rest[0]) + 1);
  }
  out.push(static_cast<uint8_t>(kZero + (numeral.negative ? -unit : unit)));
  append_gnu_numeric(text, out);
}

void append_general_numeric(View text, Bytes& out) {
  enum : uint8_t { kNoNumber, kNan, kNegative, kNought, kPositive };
  const std::string terminated(text);
  char* end;
  const long double value = std::strtold(terminated.c_str(), &end);
  if (end == terminated.c_str()) return out.push(kNoNumber);
  if (std::isnan(value)) {  // NaNs go by their bytes; 10 leaves out x86's padding
    out.push(kNan);
    return out.append(View(reinterpret_cast<const char*>(&value), sizeof value).substr(0, 10));
  }
  if (value == 0) return out.push(kNought);
  out.push(value < 0 ? kNegative : kPositive);
  const size_t start = out.size();
  int exponent = 0x7fff;
  long double fraction = std::isinf(value) ? 0 : std::frexp(std::fabs(value), &exponent);
  out.push_big_endian(exponent + 0x8000, 2);
  for (int bits = 0; bits < std::numeric_limits<long double>::digits; bits += 64) {
    long double word;
    fraction = std::modf(std::ldexp(fraction, 64), &word);
    out.push_big_endian(static_cast<uint64_t>(word), 8);
  }
  if (value < 0) out.invert_from(start);
}

void append_month(View text, Bytes& out) {
  constexpr View kNames = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC";
  take_while(text, is_blank);
  std::string name(text.substr(0, 3));
  std::transform(name.begin(), name.end(), name.begin(), upper);
  uint8_t month = 12;
  while (month && kNames.substr(3 * (month - 1), 3) != name) --month;
  out.push(month);
}

void append_version(View text, Bytes& out) {
  out.push(text.empty() ? 0 : text == "." ? 1 : text == ".." ? 2 : text[0] == '.' ? 3 : 4);
  append_version_part(without_suffix(text), out);
  append_version_part(text, out);
}

void append_decimal(const Decimal& number, Bytes& out) {
  if (number.zero()) return out.push(kZero);
  const size_t start = out.size();
  out.push_big_endian(0xc000 + number.magnitude(), 2);
  append_digits(number.digits(), {}, out);
  if (number.negative()) out.invert_from(start);
}

}  // namespace streamsort
