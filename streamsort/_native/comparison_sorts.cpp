// The algorithms that order entries by comparing them.
#include <random>

#include "entries.h"

namespace streamsort {
namespace {

constexpr ptrdiff_t kInsertionLimit = 16;

struct Less {
  bool operator()(const Entry& a, const Entry& b) const { return entries.compare(a, b) < 0; }
  const Entries& entries;
};

void insertion_sort(Entry* begin, Entry* end, Less less) {
  for (Entry* next = begin; next < end; ++next) {
    const Entry entry = *next;
    Entry* at = next;
    for (; at > begin && less(entry, at[-1]); --at) *at = at[-1];
    *at = entry;
  }
}

void heap_sort(Entry* begin, Entry* end, Less less) {
  std::make_heap(begin, end, less);
  std::sort_heap(begin, end, less);
}

// Sorts into `to`. On entry `from` holds the same entries.
void merge_sort(Entry* from, Entry* to, ptrdiff_t size, Less less) {
  if (size <= kInsertionLimit) return insertion_sort(to, to + size, less);
  const ptrdiff_t half = size / 2;
  merge_sort(to, from, half, less);
  merge_sort(to + half, from + half, size - half, less);
  std::merge(from, from + half, from + half, from + size, to, less);
}

Entry median(Entry a, Entry b, const Entry& c, Less less) {
  if (less(b, a)) std::swap(a, b);
  return less(c, a) ? a : less(c, b) ? c : b;
}

// Moves smaller keys to the front and larger ones to the back; returns the equal ones between.
std::pair<Entry*, Entry*> partition(Entry* begin, Entry* end, Entry pivot, const Entries& entries) {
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

// The three candidates are drawn at random, so no input is quadratic. Only the smaller side
// recurses, so the stack stays shallow.
void quick_sort(Entry* begin, Entry* end, const Entries& entries, std::mt19937_64& random) {
  while (end - begin > 1) {
    const auto draw = [&] { return begin[random() % (end - begin)]; };
    const auto [low, high] =
        partition(begin, end, median(draw(), draw(), draw(), {entries}), entries);
    if (low - begin < end - high) {
      quick_sort(std::exchange(begin, high), low, entries, random);
    } else {
      quick_sort(high, std::exchange(end, low), entries, random);
    }
  }
}

void hybrid_sort(Entry* begin, Entry* end, const Entries& entries, int depth_left) {
  const Less less{entries};
  if (end - begin <= kInsertionLimit) return insertion_sort(begin, end, less);
  if (depth_left == 0) return heap_sort(begin, end, less);
  const ptrdiff_t quarter = (end - begin) / 4;
  const Entry pivot = median(begin[quarter], begin[2 * quarter], begin[3 * quarter], less);
  const auto [low, high] = partition(begin, end, pivot, entries);
  hybrid_sort(begin, low, entries, depth_left - 1);
  hybrid_sort(high, end, entries, depth_left - 1);
}

}  // namespace

void merge_sort(const Entries& entries) {
  std::copy(entries.begin, entries.end, entries.scratch);
  merge_sort(entries.scratch, entries.begin, entries.end - entries.begin, {entries});
}

void quick_sort(const Entries& entries) {
  std::mt19937_64 random(std::random_device{}());
  quick_sort(entries.begin, entries.end, entries, random);
}

void hybrid_sort(const Entries& entries) {
  const int log_size = 64 - __builtin_clzll((entries.end - entries.begin) | 1);
  hybrid_sort(entries.begin, entries.end, entries, 2 * log_size);
}

void heap_sort(const Entries& entries) { heap_sort(entries.begin, entries.end, {entries}); }

void stl_sort(const Entries& entries) { std::sort(entries.begin, entries.end, Less{entries}); }

bool settle_ties(const Entries& entries) {
  for (Entry* tie = entries.begin; tie < entries.end;) {
    Entry* next = tie + 1;
    for (int sign; next < entries.end && (sign = entries.compare(*tie, *next)) >= 0; ++next) {
      if (sign > 0) return false;
    }
    std::sort(tie, next, [](const Entry& a, const Entry& b) { return a.offset < b.offset; });
    tie = next;
  }
  return true;
}

}  // namespace streamsort
