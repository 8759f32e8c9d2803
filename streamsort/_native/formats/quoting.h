// Which bytes of CSV text are in quotes, worked out a window at a time from the start of a row.
//
// A byte is in quotes if an odd number of quotes lead up to it. That holds once the stray ones are
// left out, which are those that would open a field anywhere but at its start.
#pragma once

#include "base/window.h"

namespace streamsort {

constexpr char kQuote = '"';

class Quoting {
 public:
  // Takes the next window's quotes, and its boundaries: separators and line ends, quoted or not.
  [[gnu::always_inline]] void advance(uint64_t quotes, uint64_t boundaries) {
    const uint64_t starts_inside = 0 - (inside_ >> kLastBit);
    const uint64_t after_boundary = boundaries << 1 | boundaries_ >> kLastBit;
    const uint64_t starts_closed = closing_ >> kLastBit;
    boundaries_ = boundaries;
    for (;;) {
      inside_ = quotes == 0 ? starts_inside : running_parity(quotes) ^ starts_inside;
      closing_ = quotes & ~inside_;
      after_closing_ = closing_ << 1 | starts_closed;
      // A quote may also open right after one that closed, since two quotes stand for one.
      const uint64_t stray = quotes & inside_ & ~(after_boundary | after_closing_);
      if (stray == 0) return;
      quotes ^= uint64_t{1} << first_bit(stray);
    }
  }

  // An opening quote counts as inside, and a closing one as outside.
  uint64_t outside() const { return ~inside_; }
  // The bytes that follow a quoted field, but end neither it nor the line.
  uint64_t after_quoted_field() const { return after_closing_ & ~(inside_ | boundaries_); }

 private:
  static constexpr int kLastBit = Window::kSize - 1;

  static uint64_t running_parity(uint64_t bits) {
    for (size_t span = 1; span < Window::kSize; span *= 2) bits ^= bits << span;
    return bits;
  }

  uint64_t boundaries_ = uint64_t{1} << kLastBit;  // a row starts as if after one
  uint64_t inside_ = 0;
  uint64_t closing_ = 0;
  uint64_t after_closing_ = 0;
};

}  // namespace streamsort
