// A stable MSD radix sort. Entries are ordered by their cached digit; those that tie load the
// next bytes of their keys, past any prefix that they all share, and go round again.
#include "entries.h"

namespace streamsort {
namespace {

constexpr size_t kInsertionLimit = 24;
constexpr int kMaxBits = 11;  // the counters and the lines being written fit the L2 cache
constexpr size_t kPrefetchAhead = 24;
constexpr size_t kSampledKeys = 24;

void insertion_sort(const Entry* from, Entry* to, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const Entry entry = from[i];
    size_t at = i;
    for (; at > 0 && to[at - 1].digit > entry.digit; --at) to[at] = to[at - 1];
    to[at] = entry;
  }
}

// Orders `from` by digit into `to`, which is `from` or `other`. Both get overwritten.
void sort_digits(Entry* from, Entry* other, Entry* to, size_t size) {
  if (size <= kInsertionLimit) return insertion_sort(from, to, size);
  uint64_t differing = 0;
  for (size_t i = 1; i < size; ++i) differing |= from[i].digit ^ from[0].digit;
  if (differing == 0) {
    if (to != from) std::copy_n(from, size, to);
    return;
  }
  const int bits = std::min(kMaxBits, 64 - __builtin_clzll(size));
  const int shift = std::max(0, 64 - __builtin_clzll(differing) - bits);
  const size_t buckets = size_t{1} << bits;
  const auto bucket = [=](const Entry& entry) { return entry.digit >> shift & (buckets - 1); };

  uint32_t next[size_t{1} << kMaxBits];
  std::fill_n(next, buckets, 0);
  for (size_t i = 0; i < size; ++i) ++next[bucket(from[i])];
  uint32_t total = 0;
  for (size_t b = 0; b < buckets; ++b) total += std::exchange(next[b], total);
  for (size_t i = 0; i < size; ++i) other[next[bucket(from[i])]++] = from[i];

  // Neighbouring small buckets are finished by one insertion sort, which seldom moves anything.
  size_t done = 0, start = 0;
  for (size_t b = 0; b < buckets; start = next[b++]) {
    if (next[b] - start <= kInsertionLimit) continue;
    insertion_sort(other + done, to + done, start - done);
    sort_digits(other + start, from + start, to + start, next[b] - start);
    done = next[b];
  }
  insertion_sort(other + done, to + done, size - done);
}

class RadixSort {
 public:
  explicit RadixSort(const Entries& entries) : entries_(entries) {}

  // The digits hold the keys from `depth` on. Recursion spares the largest tie, so its depth is
  // logarithmic however long the keys are.
  void sort(Entry* begin, Entry* end, size_t depth) const {
    while (end - begin > 1) {
      if (!std::is_sorted(begin, end, [](auto& a, auto& b) { return a.digit < b.digit; })) {
        sort_digits(begin, entries_.scratch, begin, end - begin);
      }
      depth += Entry::kDigitBytes;
      std::pair<Entry*, Entry*> largest{begin, begin};
      for (Entry* at = begin; at < end;) {
        std::pair tie{at, at + 1};
        while (tie.second < end && tie.second->digit == at->digit) ++tie.second;
        at = tie.second;
        if (tie.second - tie.first < 2 || !tie.first->key_goes_on()) continue;
        if (tie.second - tie.first > largest.second - largest.first) std::swap(tie, largest);
        if (tie.first == tie.second) continue;
        for (Entry* ahead = at; ahead < std::min(end, at + 4); ++ahead) prefetch(*ahead, depth);
        sort(tie.first, tie.second, load_digits(tie.first, tie.second, depth));
      }
      std::tie(begin, end) = largest;
      if (begin != end) depth = load_digits(begin, end, depth);
    }
  }

 private:
  void prefetch(const Entry& entry, size_t depth) const {
    __builtin_prefetch(entries_.frames + entry.offset);
    __builtin_prefetch(entries_.frames + entry.offset + depth + 8);
  }

  // Loads digits from past the prefix that the keys share, and returns its length. A few keys
  // give a guess at it, which is seldom too long.
  size_t load_digits(Entry* begin, Entry* end, size_t depth) const {
    const size_t size = end - begin, step = size / kSampledKeys + 1;
    for (size_t i = 0; i < size; i += step) prefetch(begin[i], depth);
    View shared = entries_.key(*begin);
    const auto narrow = [&](View key) {
      shared = View(shared.data(), common_prefix(shared, key, depth));
    };
    for (size_t i = step; i < size; i += step) narrow(entries_.key(begin[i]));
    for (size_t guess = SIZE_MAX; guess != shared.size();) {
      guess = shared.size();
      for (size_t i = 0; i < size; ++i) {
        if (i + kPrefetchAhead < size) prefetch(begin[i + kPrefetchAhead], guess);
        const View key = entries_.key(begin[i]);
        if (shared.size() > depth) narrow(key);
        begin[i].digit = Entry::digit_of(key, shared.size());
      }
    }
    return shared.size();
  }

  const Entries entries_;
};

}  // namespace

void radix_sort(const Entries& entries) {
  RadixSort(entries).sort(entries.begin, entries.end, entries.shared);
}

}  // namespace streamsort
