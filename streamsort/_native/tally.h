// What a built-in combiner knows about some values of one key. All arithmetic is exact, so the
// order in which tallies meet does not matter.
#pragma once

#include "decimal.h"
#include "memory.h"

namespace streamsort {

enum class Operation { sum, count, min, max, mean };

// The part of a tally that is updated in place. It ends the data of a frame.
struct __attribute__((packed)) NarrowTally {
  static constexpr uint8_t kMaxScale = 18;

  // Takes in `other`, unless that would need more than 64 bits.
  bool absorb(Operation operation, const NarrowTally& other) {
    int64_t mine = units, theirs = other.units;
    uint64_t both;
    if (wide | other.wide | __builtin_add_overflow(count, other.count, &both)) return false;
    for (uint8_t i = scale; i < other.scale; ++i) {
      if (__builtin_mul_overflow(mine, 10, &mine)) return false;
    }
    for (uint8_t i = other.scale; i < scale; ++i) {
      if (__builtin_mul_overflow(theirs, 10, &theirs)) return false;
    }
    if (operation == Operation::min || operation == Operation::max) {
      choose(operation, (theirs > mine) - (theirs < mine), other);
    } else {
      if (__builtin_add_overflow(mine, theirs, &mine)) return false;
      units = mine, scale = std::max(scale, other.scale), floating |= other.floating;
    }
    count = both;
    return true;
  }

  // Becomes `other` if it wins. An integer wins against an equal float.
  bool choose(Operation operation, int other_against_this, const NarrowTally& other) {
    const bool wins = other_against_this == 0
                          ? !other.floating
                          : (other_against_this > 0) == (operation == Operation::max);
    if (wins) *this = other;
    return wins;
  }

  int64_t units = 0;  // the value is units / 10^scale; if wide, the length of its digits
  uint64_t count = 1;
  uint8_t scale = 0;
  uint8_t wide : 1;      // the value is stored in front, in decimal
  uint8_t floating : 1;  // a binary float went in, so one comes out
  uint8_t : 6;
};

class Tally {
 public:
  // Reads a number in text, with blanks around it or not.
  void parse(View text) {
    if (!parse_short(text)) parse_general(text);
  }
  // Reads `sum=3;n=4`, and returns false if the text has another form.
  bool parse_partial_mean(View text);
  std::string partial_mean() const;

  void set(int64_t value) { narrow_ = {value, 1, 0, false, false}; }
  void set_unsigned(uint64_t value);
  void set_float(double value);
  void set(Decimal value, bool floating);

  Decimal value() const { return narrow_.wide ? wide_ : Decimal(narrow_.units, narrow_.scale); }
  uint64_t count() const { return narrow_.count; }
  bool floating() const { return narrow_.floating; }
  std::optional<__int128> integer() const;
  void append_plain(Bytes& out) const;

  void absorb(Operation operation, const Tally& other) {
    if (!narrow_.absorb(operation, other.narrow_)) absorb_wide(operation, other);
  }

  // The bytes that end a frame. They last as long as this tally and `scratch` are left alone.
  View stored(Bytes& scratch) const {
    return narrow_.wide ? stored_wide(scratch)
                        : View(reinterpret_cast<const char*>(&narrow_), sizeof narrow_);
  }
  // Reads the tally that ends `data`, and returns what is in front of it.
  View restore(View data);

 private:
  bool parse_short(View text) {
    const bool negative = !text.empty() && text[0] == '-';
    text.remove_prefix(negative);
    if (text.empty() || text.size() > NarrowTally::kMaxScale || text.back() == '.') return false;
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
    narrow_ = {negative ? -units : units, 1, static_cast<uint8_t>(scale), false, false};
    return true;
  }
  void parse_general(View text);
  void absorb_wide(Operation operation, const Tally& other);
  View stored_wide(Bytes& scratch) const;

  NarrowTally narrow_{};
  Decimal wide_;
};

}  // namespace streamsort
