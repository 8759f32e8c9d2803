// A tally: an exact number, or none yet. Formats read and write numbers as tallies, and aggregates
// merge them.
//
// Nearly every number is narrow, which means that it fits 128 bits with a decimal scale. Any other
// is wide and is held as a Decimal. No result depends on which form a number has.
#pragma once

#include "base/decimal.h"
#include "base/memory.h"
#include "base/numeral.h"

namespace streamsort {

// The part of a tally that has a fixed size, so that it can be updated inside a frame.
struct __attribute__((packed)) NarrowTally {
  enum class Form : uint8_t { empty, narrow, wide };

  // Doubles are often written with all their 17 digits, at scales that differ.
  static constexpr uint8_t kMaxDigits = 38;

  static NarrowTally of(__int128 units, size_t scale, bool floating = false) {
    return {units, static_cast<uint8_t>(scale), Form::narrow, floating};
  }

  // A plain copy is two moves that overlap, and the next read of `units` would stall on them.
  void assign(const NarrowTally& other) {
    units = other.units;
    scale = other.scale;
    form = other.form;
    floating = other.floating;
  }

  __int128 units = 0;  // the value is units / 10^scale, unless it is wide
  uint8_t scale = 0;
  Form form = Form::empty;
  bool floating = false;  // a binary float went in, so one comes out
};

class Tally {
 public:
  Tally() = default;
  explicit Tally(Decimal value, bool floating = false) { set(std::move(value), floating); }

  // Any of these that is given what is not a number throws BadRecord.
  void set(int64_t value) { narrow_ = NarrowTally::of(value, 0); }
  void set_unsigned(uint64_t value) { narrow_ = NarrowTally::of(value, 0); }
  void set_float(double value);
  void set(Decimal value, bool floating);
  // The number may have blanks around it.
  void parse(View text) {
    View rest = text;
    const Numeral number = take_numeral(rest);
    if (text.empty() || !is_digit(text.back()) || !rest.empty() || text.size() > kDigitsInWord) {
      parse_any(text);
      return;
    }
    const __int128 units = number.units<uint64_t>();
    narrow_ = NarrowTally::of(number.negative ? -units : units, number.fraction.size());
  }

  // `digits` is what value().plain() gave for a wide tally.
  void restore_wide(View digits) { wide_ = *Decimal::parse(digits); }

  bool is_empty() const { return narrow_.form == NarrowTally::Form::empty; }
  bool is_wide() const { return narrow_.form == NarrowTally::Form::wide; }
  bool is_zero() const { return is_wide() ? wide_.zero() : narrow_.units == 0; }
  Decimal value() const { return is_wide() ? wide_ : Decimal(narrow_.units, narrow_.scale); }
  bool floating() const { return narrow_.floating; }
  // Empty unless the value is whole, and perhaps if it has over 38 digits.
  std::optional<__int128> integer() const;
  void append_plain(Bytes& out) const;

  NarrowTally& narrow() { return narrow_; }
  const NarrowTally& narrow() const { return narrow_; }

 private:
  void parse_any(View text);

  NarrowTally narrow_;
  Decimal wide_;
};

}  // namespace streamsort
