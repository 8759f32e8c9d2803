// The pieces that sorts by comparison have in common. Each works on a range of entries.
#pragma once

#include <utility>

#include "sort/entries.h"

namespace streamsort {

struct Less {
  bool operator()(const Entry& a, const Entry& b) const { return entries.compare(a, b) < 0; }

  const Entries& entries;
};

// Up to this many entries, insertion is the fastest sort.
constexpr ptrdiff_t kInsertionLimit = 16;

// Stable.
inline void insertion_sort(Entry* begin, Entry* end, Less less) {
  for (Entry* next = begin; next < end; ++next) {
    const Entry entry = *next;
    Entry* at = next;
    for (; at > begin && less(entry, at[-1]); --at) *at = at[-1];
    *at = entry;
  }
}

inline void heap_sort(Entry* begin, Entry* end, Less less) {
  std::make_heap(begin, end, less);
  std::sort_heap(begin, end, less);
}

inline Entry median(Entry a, Entry b, const Entry& c, Less less) {
  if (less(b, a)) std::swap(a, b);
  if (less(c, a)) return a;
  return less(c, b) ? c : b;
}

// Moves smaller keys to the front and larger ones to the back; returns the equal ones between.
inline std::pair<Entry*, Entry*> partition(Entry* begin, Entry* end, Entry pivot,
                                           const Entries& entries) {
  for (Entry* at = begin; at < end;) {
    const int sign = entries.compare(*at, pivot);
    if (sign < 0) std::swap(*at, *begin++);
    if (sign > 0) {
      std::swap(*at, *--end);
    } else {
      ++at;
    }
  }
  return {begin, end};
}

}  // namespace streamsort
