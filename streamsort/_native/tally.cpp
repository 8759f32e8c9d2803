#include "tally.h"

#include <charconv>
#include <cmath>

namespace streamsort {
namespace {

View trimmed(View text) {
  take_while(text, is_blank);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace

void Tally::parse_general(View text) {
  auto value = Decimal::parse(trimmed(text));
  if (!value) throw BadRecord("is not a number", BadRecord::Cause::not_a_number, text);
  if (std::max(value->magnitude(), value->decimal_places()) > Decimal::kMaxPlaces) {
    throw BadRecord("has more than 2000 places before or after the point",
                    BadRecord::Cause::not_a_number, text);
  }
  set(std::move(*value), false);
}

bool Tally::parse_partial_mean(View text) {
  text = trimmed(text);
  const size_t middle = take(text, "sum=") ? text.find(";n=") : View::npos;
  if (middle == View::npos) return false;
  uint64_t count = 0;
  const auto read = std::from_chars(text.data() + middle + 3, end_of(text), count);
  if (read.ptr != end_of(text) || count == 0) return false;
  parse(text.substr(0, middle));
  narrow_.count = count;
  return true;
}

std::string Tally::partial_mean() const {
  return "sum=" + value().plain() + ";n=" + std::to_string(count());
}

void Tally::set_unsigned(uint64_t value) {
  if (value <= INT64_MAX) return set(static_cast<int64_t>(value));
  parse_general(std::to_string(value));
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
  const int64_t size = value.magnitude() + scale;
  const bool wide = std::max(scale, size) > NarrowTally::kMaxScale;
  narrow_ = {0, 1, static_cast<uint8_t>(wide ? 0 : scale), wide, floating};
  if (wide) {
    wide_ = std::move(value);
    return;
  }
  int64_t units = 0;
  for (const char c : value.digits()) units = units * 10 + (c - '0');
  for (auto i = static_cast<int64_t>(value.digits().size()); i < size; ++i) units *= 10;
  narrow_.units = value.negative() ? -units : units;
}

std::optional<__int128> Tally::integer() const {
  if (narrow_.wide || narrow_.scale) return value().to_integer();
  return static_cast<__int128>(narrow_.units);
}

void Tally::append_plain(Bytes& out) const {
  if (narrow_.wide || narrow_.scale) return out.append(value().plain());
  constexpr size_t kLongest = 20;
  char* text = out.extend(kLongest);
  out.truncate(std::to_chars(text, text + kLongest, narrow_.units).ptr - out.data());
}

void Tally::absorb_wide(Operation operation, const Tally& other) {
  uint64_t both;
  if (__builtin_add_overflow(count(), other.count(), &both)) {
    throw BadRecord("counts more than 2^64 values", BadRecord::Cause::result);
  }
  if (operation != Operation::min && operation != Operation::max) {
    set(value() + other.value(), floating() || other.floating());
  } else if (narrow_.choose(operation, other.value().compare(value()), other.narrow_)) {
    wide_ = other.wide_;
  }
  narrow_.count = both;
}

View Tally::stored_wide(Bytes& scratch) const {
  scratch.clear();
  scratch.append(wide_.plain());
  NarrowTally narrow = narrow_;
  narrow.units = static_cast<int64_t>(scratch.size());
  store(scratch.extend(sizeof narrow), narrow);
  return scratch.view();
}

View Tally::restore(View data) {
  data.remove_suffix(sizeof narrow_);
  narrow_ = load<NarrowTally>(end_of(data));
  if (narrow_.wide) {
    data.remove_suffix(narrow_.units);
    wide_ = *Decimal::parse(View(end_of(data), narrow_.units));
  }
  return data;
}

}  // namespace streamsort
