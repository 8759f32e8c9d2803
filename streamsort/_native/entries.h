// The array that gets sorted: one small entry for each frame in the map buffer.
#pragma once

#include "block.h"

namespace streamsort {

struct Entry {
  uint64_t digit;   // some bytes of the key, so that most comparisons leave the frame alone
  uint32_t offset;  // of the frame, which also tells arrival order
  uint32_t place;   // used while checking a sort done outside the core

  static constexpr size_t kDigitBytes = 7;

  // Seven bytes of `key` from `depth` on, and then how many it has there, up to eight.
  static uint64_t digit_of(View key, size_t depth) {
    const size_t size = key.size() - depth;
    return leading_bytes(key.data() + depth, std::min(size, kDigitBytes)) |
           std::min(size, kDigitBytes + 1);
  }
  bool key_goes_on() const { return (digit & 0xff) > kDigitBytes; }
};

// What a sort works on. On entry the entries are in arrival order, and their digits start
// after the shared bytes.
struct Entries {
  const char* frames;
  Entry* begin;
  Entry* end;
  Entry* scratch;  // room for as many again
  size_t shared;   // bytes at the start that all keys have in common

  View key(const Entry& entry) const { return Frame(frames + entry.offset).key(); }

  int compare(const Entry& a, const Entry& b) const {
    if (a.digit != b.digit) return a.digit < b.digit ? -1 : 1;
    return a.key_goes_on() ? key(a).compare(key(b)) : 0;
  }
};

// These keep equal keys in arrival order.
void radix_sort(const Entries& entries);
void merge_sort(const Entries& entries);
// These leave that to settle_ties.
void quick_sort(const Entries& entries);
void hybrid_sort(const Entries& entries);
void heap_sort(const Entries& entries);
void stl_sort(const Entries& entries);

// Puts equal keys in arrival order. False if the keys do not ascend.
bool settle_ties(const Entries& entries);

}  // namespace streamsort
