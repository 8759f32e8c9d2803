// The array that gets sorted: one small entry for each frame in the map buffer. Frames never move.
//
// An entry caches some bytes of its key as a number, its digit, in the sense of a radix sort.
// Entries whose digits differ compare as those do, so most comparisons leave the frames alone.
#pragma once

#include "base/frame.h"

namespace streamsort {

struct Entry {
  static constexpr size_t kDigitBytes = 7;

  // Seven bytes of `key` from `depth` on, and then how many it has there, up to eight.
  static uint64_t digit_of(PaddedView key, size_t depth) {
    const PaddedView rest = key.after(depth);
    return as_word(rest.first(std::min(rest.size(), kDigitBytes))) |
           std::min(rest.size(), kDigitBytes + 1);
  }
  // Whether the key has bytes past those in the digit.
  bool key_goes_on() const { return (digit & 0xff) > kDigitBytes; }

  uint64_t digit;
  uint32_t offset;  // of the frame, which also tells arrival order
  uint32_t place;   // used while checking a sort done outside the core
};

// What a sort works on. It is given the entries in arrival order, with digits that start after
// the shared bytes.
struct Entries {
  const char* frames;
  Entry* begin;
  Entry* end;
  Entry* scratch;  // room for as many again
  size_t shared;   // bytes at the start that all keys have in common

  size_t size() const { return end - begin; }
  PaddedView key(const Entry& entry) const { return Frame(frames + entry.offset).key(); }

  int compare(const Entry& a, const Entry& b) const {
    if (a.digit != b.digit) return a.digit < b.digit ? -1 : 1;
    return a.key_goes_on() ? key(a).compare(key(b)) : 0;
  }
};

}  // namespace streamsort
