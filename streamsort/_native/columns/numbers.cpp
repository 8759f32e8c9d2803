#include "columns/numbers.h"

#include "columns/terminated.h"

namespace streamsort {
namespace {

constexpr size_t kLongCount = kZeroInKey - 2;  // from here on, a count takes two more bytes
constexpr size_t kDigitsInGroup = 3;

constexpr uint8_t kLeastPair = 0x10;  // every ending is below it

bool may_be_in_number(char c) {
  return c == '.' || c == ',' || c == '+' || c == 'e' || c == 'E' || is_blank(c);
}

uint8_t mirrored(uint8_t first_byte) { return 2 * kZeroInKey - first_byte; }

// So that a descending ending can follow ascending digits, and the reverse.
uint8_t flipped(uint8_t ending) { return 2 * kPlain - ending; }

// Removes the digits before the decimal mark, and gives them without any grouping marks.
std::string take_whole(View& text, char grouping) {
  std::string whole(take_while(text, is_digit));
  if (whole.empty() || whole.size() > kDigitsInGroup || whole[0] == '0') return whole;
  for (View rest = text; grouping != 0 && take(rest, grouping); text = rest) {
    const View group = take_while(rest, is_digit);
    if (group.size() != kDigitsInGroup) break;
    whole += group;
  }
  return whole;
}

}  // namespace

bool read_any_number(View text, DecimalMark mark, Bytes& scratch, Number& number) {
  text = trimmed(text);
  number.negative = !take(text, '+') && take(text, '-');
  number.is_plain = false;
  number.short_digits = {};
  const bool has_comma = mark == DecimalMark::comma;
  const char grouping = has_comma ? '.' : ',';
  std::string plain = take_whole(text, mark == DecimalMark::unstated ? 0 : grouping);
  plain += '.';
  if (take(text, has_comma ? ',' : '.')) plain += take_while(text, is_digit);
  if (plain.size() == 1) return false;
  if (!text.empty() && to_upper(text[0]) != 'E') return false;
  if (!text.empty() || plain.size() > Decimal::kMaxPlaces) {
    const auto value = Decimal::parse(plain.append(text));
    if (!value || !value->is_within_limit()) return false;
    plain = value->plain();
  }
  scratch.assign(plain);
  View digits = scratch.view();
  const Numeral absolute = take_numeral(digits);
  number.whole = absolute.whole;
  number.fraction = absolute.fraction;
  return true;
}

bool read_long_number(const PaddedView& text, DecimalMark mark, Bytes& scratch, Number& number) {
  View rest = text;
  static_cast<Numeral&>(number) = take_numeral(rest);
  if (!rest.empty() && !may_be_in_number(rest[0])) return false;
  const bool has_two_points = rest.starts_with('.') && !number.fraction.empty();
  if (has_two_points && mark != DecimalMark::comma) return false;
  const View absolute = text.substr(number.negative ? 1 : 0);
  if (!rest.empty() || absolute.empty() || !is_digit(absolute[0]) ||
      text.size() > Decimal::kMaxPlaces || mark == DecimalMark::comma) {
    return read_any_number(text, mark, scratch, number);
  }
  const size_t after_whole = number.fraction.empty() ? 0 : 1 + number.fraction.size();
  number.is_plain = absolute.size() == std::max<size_t>(1, number.whole.size()) + after_whole &&
                    !(number.negative && number.zero());
  return true;
}

int sign_of_infinity(View text) {
  text = trimmed(text);
  const int sign = !take(text, '+') && take(text, '-') ? -1 : 1;
  return equal_in_any_case(text, "INF") || equal_in_any_case(text, "INFINITY") ? sign : 0;
}

void append_plain(const Numeral& number, Bytes& out) {
  if (number.negative && !number.zero()) out.push('-');
  out.append(number.whole.empty() ? "0" : number.whole);
  if (number.fraction.empty()) return;
  out.push('.');
  out.append(number.fraction);
}

void append_any_number(const Numeral& number, uint8_t ending, bool reverse, Bytes& out) {
  const size_t start = out.size();
  const size_t count = number.whole.size();
  if (number.zero()) {
    out.push(kZeroInKey);
    out.push(reverse ? flipped(ending) : ending);
    return;
  }
  out.push(static_cast<uint8_t>(kZeroInKey + 1 + std::min(count, kLongCount)));
  if (count >= kLongCount) out.push_big_endian(count, 2);
  const size_t digits = count + number.fraction.size();
  char* at = out.extend((digits + 1) / 2 + 1);
  write_digits(number.whole, number.fraction, at);
  at[(digits + 1) / 2] = static_cast<char>(number.negative ? flipped(ending) : ending);
  if (number.negative != reverse) {
    out.data()[start] = static_cast<char>(mirrored(out.data()[start]));
    out.invert_from(start + 1);
  }
}

void append_unusual_spelling(const Number& number, PaddedView spelling, bool reverse, Bytes& out) {
  const size_t start = out.size();
  append_plain(number, out);
  const int sign = std::clamp(spelling.compare(out.view().after(start)), -1, 1);
  out.truncate(start);
  append_any_number(number, static_cast<uint8_t>(kPlain + sign), reverse, out);
  if (sign != 0) append_terminated(spelling, reverse, out);
}

void take_number(View& key, bool reverse, Bytes& out) {
  uint8_t inversion = 0;
  const auto next = [&] {
    const uint8_t byte = key[0] ^ inversion;
    key.remove_prefix(1);
    return byte;
  };
  uint8_t first = next();
  const bool negative = first != kZeroInKey && (first < kZeroInKey) != reverse;
  if (first < kZeroInKey) {
    first = mirrored(first);
    inversion = 0xff;
  }
  size_t count = first == kZeroInKey ? 0 : first - kZeroInKey - 1;
  if (count == kLongCount) {
    count = next() << 8;
    count |= next();
  }
  std::string digits;
  uint8_t byte;
  while ((byte = next()) >= kLeastPair) {
    digits += static_cast<char>('0' + (byte >> 4) - 1);
    if ((byte & 0xf) != 0) digits += static_cast<char>('0' + (byte & 0xf) - 1);
  }
  if (byte == kPlain) {
    append_plain({negative, View(digits).substr(0, count), View(digits).substr(count)}, out);
  } else {
    take_terminated(key, reverse, out);
  }
}

}  // namespace streamsort
