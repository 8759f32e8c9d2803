// A tally: an exact number, and how many values went into it. Formats read and write numbers as
// tallies, and combiners merge them.
//
// Nearly every number is narrow, which means that it fits 64 bits with a decimal scale. Any other
// is wide and is held as a Decimal. No result depends on which form a number has.
#pragma once

#include "base/ascii.h"
#include "base/decimal.h"
#include "base/memory.h"

namespace streamsort {

// The part of a tally that has a fixed size, so that it can be updated inside a frame.
struct __attribute__((packed)) NarrowTally {
  static constexpr uint8_t kMaxDigits = 18;

  int64_t units = 0;  // the value is units / 10^scale, unless it is wide
  uint64_t count = 1;
  uint8_t scale = 0;
  bool wide : 1 = false;
  bool floating : 1 = false;  // a binary float went in, so one comes out
  uint8_t unused : 6 = 0;     // so that no stored bit is left undefined
};

class Tally {
 public:
  // These make a tally of one value. Any that is given what is not a number throws BadRecord.
  void set(int64_t value) { narrow_ = {.units = value}; }
  void set_unsigned(uint64_t value);
  void set_float(double value);
  void set(Decimal value, bool floating);
  // The number may have blanks around it.
  void parse(View text) {
    if (!parse_narrow(text)) parse_any(text);
  }

  void set_count(uint64_t count) { narrow_.count = count; }
  // `digits` is what value().plain() gave for a wide tally.
  void restore_wide(View digits) { wide_ = *Decimal::parse(digits); }

  Decimal value() const { return narrow_.wide ? wide_ : Decimal(narrow_.units, narrow_.scale); }
  uint64_t count() const { return narrow_.count; }
  bool floating() const { return narrow_.floating; }
  // Empty unless the value is whole and has under 39 digits.
  std::optional<__int128> integer() const;
  void append_plain(Bytes& out) const;

  NarrowTally& narrow() { return narrow_; }
  const NarrowTally& narrow() const { return narrow_; }

 private:
  // The shortcut for -?[0-9]*(\.[0-9]+)? of a few digits.
  bool parse_narrow(View text) {
    const bool negative = take(text, '-');
    if (text.empty() || text.size() > NarrowTally::kMaxDigits || text.back() == '.') return false;
    int64_t units = 0;
    size_t scale = 0;
    for (size_t i = 0; i < text.size(); ++i) {
      if (is_digit(text[i])) {
        units = units * 10 + (text[i] - '0');
      } else if (text[i] == '.' && scale == 0) {
        scale = text.size() - 1 - i;
      } else {
        return false;
      }
    }
    narrow_ = {.units = negative ? -units : units, .scale = static_cast<uint8_t>(scale)};
    return true;
  }
  void parse_any(View text);

  NarrowTally narrow_;
  Decimal wide_;
};

}  // namespace streamsort
