#include "base/tally.h"

#include <charconv>
#include <cmath>

#include "base/bad_record.h"

namespace streamsort {

void Tally::parse_any(View text) {
  auto value = Decimal::parse(trimmed(text));
  if (!value) throw BadRecord("is not a number", BadRecord::Cause::not_a_number, text);
  if (!value->is_within_limit()) {
    throw BadRecord("has more than 2000 places before or after the point",
                    BadRecord::Cause::not_a_number, text);
  }
  set(std::move(*value), false);
}

void Tally::set_unsigned(uint64_t value) {
  if (value <= INT64_MAX) {
    set(static_cast<int64_t>(value));
  } else {
    parse_any(std::to_string(value));
  }
}

void Tally::set_float(double value) {
  if (!std::isfinite(value)) {
    throw BadRecord("is not a finite number", BadRecord::Cause::not_a_number,
                    std::to_string(value));
  }
  set(Decimal(value), true);
}

void Tally::set(Decimal value, bool floating) {
  const int64_t scale = value.decimal_places();
  const int64_t digits = value.magnitude() + scale;
  if (std::max(scale, digits) > NarrowTally::kMaxDigits) {
    narrow_ = {.wide = true, .floating = floating};
    wide_ = std::move(value);
    return;
  }
  int64_t units = 0;
  for (const char c : value.digits()) units = units * 10 + (c - '0');
  for (auto i = static_cast<int64_t>(value.digits().size()); i < digits; ++i) units *= 10;
  narrow_ = {.units = value.negative() ? -units : units,
             .scale = static_cast<uint8_t>(scale),
             .floating = floating};
}

std::optional<__int128> Tally::integer() const {
  if (narrow_.wide || narrow_.scale > 0) return value().to_integer();
  return static_cast<__int128>(narrow_.units);
}

void Tally::append_plain(Bytes& out) const {
  if (narrow_.wide || narrow_.scale > 0) {
    out.append(value().plain());
    return;
  }
  constexpr size_t kLongestInt64 = 20;
  char* text = out.extend(kLongestInt64);
  out.truncate(std::to_chars(text, text + kLongestInt64, narrow_.units).ptr - out.data());
}

}  // namespace streamsort
