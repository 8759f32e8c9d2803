// A table's aggregates, such as mean(x). Each says what it needs to know of a group's values, and
// how that becomes its result. To add one, add a line to the list in aggregates.cpp.
#pragma once

#include <optional>
#include <span>

#include "base/decimal.h"
#include "columns/cell.h"

namespace streamsort {

// What can be known of one column in one group. Values that are missing do not count.
enum Need : unsigned {
  kNeedsCount = 1,
  kNeedsSum = 2,
  kNeedsSquares = 4,
  kNeedsDifferent = 8,
  kNeedsPercentile = 16,
};

// A value that is kept as it was written.
enum class Pick { none, least, greatest, first, last };

// Of these, an aggregate is given the ones that it needs.
struct Facts {
  uint64_t count = 0;
  uint64_t different = 0;
  Decimal sum = {};
  Decimal squares = {};  // their sum
  Decimal percentile = {};
};

struct Aggregate {
  const char* name;
  const char* summary;
  // It either picks a value, or computes a number from facts. An empty result is a missing one.
  Pick pick = Pick::none;
  unsigned needs = 0;
  std::optional<Decimal> (*compute)(const Facts& facts) = nullptr;
  // Among text, NA may be a word or a gap, and the result hangs on which. Otherwise it is a word.
  bool doubts_markers = true;

  bool needs_numbers() const { return (needs & (kNeedsSum | kNeedsPercentile)) != 0; }
  bool needs_order() const { return pick == Pick::least || pick == Pick::greatest; }
};

extern const std::span<const Aggregate> kAggregates;

}  // namespace streamsort
