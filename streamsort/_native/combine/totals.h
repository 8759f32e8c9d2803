// Totals: the counts and tallies that aggregates keep for one group, and their form in a frame.
// Those of any two parts of a group make those of both, so they are every aggregate's partial form.
//
//   the end of a frame's data:  the digits of each wide tally, each count, each NarrowTally
//
// A stored wide tally has the length of its digits in `units`. The last one's digits come first.
#pragma once

#include <vector>

#include "combine/accumulator.h"

namespace streamsort {

constexpr size_t kNone = SIZE_MAX;

template <class Item>
size_t find_or_add(std::vector<Item>& items, const Item& item) {
  const size_t index = std::ranges::find(items, item) - items.begin();
  if (index == items.size()) items.push_back(item);
  return index;
}

// Which counts and tallies there are. Aggregates share them where they can.
struct TotalsLayout {
  struct Tallied {
    bool operator==(const Tallied&) const = default;

    size_t column;
    Need fact;
  };

  // Where one aggregate's facts are, in the lists below.
  struct Places {
    size_t count = kNone;
    size_t sum = kNone;
    size_t squares = kNone;
    size_t least = kNone;
    size_t greatest = kNone;
  };

  Places add(const Aggregate& aggregate, size_t column);

  // Merges stored totals where they lie, all of them or none. The pointers are to their counts.
  [[gnu::always_inline]] bool absorb(char* held, const char* next) const;

  std::vector<size_t> counted;  // columns, or kNone for the rows
  std::vector<Tallied> tallied;
  size_t fixed_size = 0;  // of the stored counts and NarrowTallies
};

inline bool TotalsLayout::absorb(char* held, const char* next) const {
  const size_t counts_size = counted.size() * sizeof(uint64_t);
  auto* const totals = reinterpret_cast<NarrowTally*>(held + counts_size);
  const auto* const terms = reinterpret_cast<const NarrowTally*>(next + counts_size);
  const size_t tally_count = tallied.size();
  // Only the first count can be large enough to overflow, since only records bring their own.
  if (counts_size > 0 && load<uint64_t>(held) > UINT64_MAX - load<uint64_t>(next)) return false;
  // The first tally is merged only once the others are known to succeed, by a trial on copies.
  for (size_t i = 1; i < tally_count; ++i) {
    NarrowTally trial = totals[i];
    if (!accumulate(tallied[i].fact, trial, terms[i])) return false;
  }
  if (tally_count > 0 && !accumulate(tallied[0].fact, totals[0], terms[0])) return false;
  for (size_t i = 1; i < tally_count; ++i) accumulate(tallied[i].fact, totals[i], terms[i]);
  for (size_t at = 0; at < counts_size; at += sizeof(uint64_t)) {
    store(held + at, load<uint64_t>(held + at) + load<uint64_t>(next + at));
  }
  return true;
}

class Totals {
 public:
  explicit Totals(TotalsLayout layout);

  void clear();
  // Adds `copies` of the totals that end a frame's data, and returns what comes before them.
  PaddedView absorb(PaddedView data, uint32_t copies);
  void append_stored(Bytes& out);
  Facts facts(const TotalsLayout::Places& places) const;

  // Makes a tally that of one value.
  void set_term(size_t tally, const Tally& value);

  const TotalsLayout layout;
  std::vector<uint64_t> counts;
  std::vector<Tally> tallies;

 private:
  Tally next_;
  std::vector<size_t> digit_counts_;  // of each tally, as it is being stored
  const Tally unneeded_;
};

}  // namespace streamsort
