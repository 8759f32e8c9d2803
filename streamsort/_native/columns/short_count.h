// A whole number of up to eight digits that does not start with zero, held in one word. Lengths
// differ from row to row, so a loop over the digits would be mispredicted, and these have none.
#pragma once

#include "base/padded.h"

namespace streamsort {

class ShortCount {
 public:
  ShortCount() = default;

  // Empty for any other text. `text` is not empty.
  [[gnu::always_inline]] static ShortCount of(PaddedView text) {
    if (text.size() > sizeof(uint64_t) || text[0] == '0') return {};
    const uint64_t present = ~uint64_t{0} >> (64 - 8 * text.size());
    const uint64_t digits = (load<uint64_t>(text.data()) ^ '0' * kEachByte) & present;
    const uint64_t top_bit_past_nine =
        (digits | (digits + (0x80 - 10) * kEachByte)) & 0x80 * kEachByte;
    return top_bit_past_nine == 0 ? ShortCount(digits + (kEachByte & present)) : ShortCount();
  }

  bool empty() const { return digits_plus_one_ == 0; }

  // As `write_digits` would pack them, with the first pair in the lowest byte.
  uint64_t pairs() const {
    uint64_t packed = (digits_plus_one_ << 4 | digits_plus_one_ >> 8) & kEveryOtherByte;
    packed = (packed | packed >> 8) & kEveryOtherPair;
    return (packed | packed >> 16) & UINT32_MAX;
  }

  // `size` is the number of digits.
  uint64_t value(size_t size) const {
    const size_t unused_bits = 64 - 8 * size;
    uint64_t sums = (digits_plus_one_ - kEachByte) << unused_bits;
    sums = (sums * 10 + (sums >> 8)) & kEveryOtherByte;
    sums = (sums * 100 + (sums >> 16)) & kEveryOtherPair;
    return (sums * 10000 + (sums >> 32)) & UINT32_MAX;
  }

 private:
  static constexpr uint64_t kEachByte = 0x0101010101010101;
  static constexpr uint64_t kEveryOtherByte = 0x00ff00ff00ff00ff;
  static constexpr uint64_t kEveryOtherPair = 0x0000ffff0000ffff;

  explicit ShortCount(uint64_t digits_plus_one) : digits_plus_one_(digits_plus_one) {}

  uint64_t digits_plus_one_ = 0;  // the first is in the lowest byte
};

}  // namespace streamsort
