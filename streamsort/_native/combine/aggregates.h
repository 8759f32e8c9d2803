// The aggregates, such as mean. Each says what it needs to know of a group's values, and how that
// becomes its result. It is defined once, in the list in aggregates.cpp, for a table's columns and
// for the values of key/value records.
#pragma once

#include <span>

#include "base/tally.h"

namespace streamsort {

// What can be known of one column in one group. Values that are missing do not count.
enum Need : unsigned {
  kNeedsCount = 1,
  kNeedsSum = 2,
  kNeedsSquares = 4,
  kNeedsLeast = 8,
  kNeedsGreatest = 16,
  kNeedsDifferent = 32,
  kNeedsPercentile = 64,
};

// An aggregate is given the ones that it needs. A tally is empty if there were no values.
struct Facts {
  uint64_t count;
  const Tally& sum;
  const Tally& squares;  // their sum
  const Tally& least;
  const Tally& greatest;
  uint64_t different = 0;
  const Tally* percentile = nullptr;
  bool has_floats = false;  // in the format of the result
};

// A value that is kept as it was written.
enum class Pick { none, least, greatest, first, last };

// Whether the results for parts of the input can go through the aggregate again.
enum class Recombine {
  as_is,         // as sums can
  partial_form,  // only as its facts, which are written like `sum=3;n=4`
  never,         // as with counts, which a second run would count
};

struct Aggregate {
  const char* name;
  const char* summary;
  unsigned needs = 0;
  Tally (*compute)(const Facts& facts) = nullptr;  // an empty result is a missing one
  // A table's cells may be text, so there it picks one instead of computing a number.
  Pick pick = Pick::none;
  // Among text, NA may be a word or a gap, and the result hangs on which. Otherwise it is a word.
  bool doubts_markers = true;

  // Whether it takes records too. One value must then give a result, with no list of the values.
  bool is_combiner = false;
  Recombine recombine = Recombine::partial_form;
  const char* why_not = "";  // for `never`: the end of the error message, with any advice

  bool needs_numbers() const { return (needs & ~(kNeedsCount | kNeedsDifferent)) != 0; }
  bool needs_order() const { return pick == Pick::least || pick == Pick::greatest; }
};

extern const std::span<const Aggregate> kAggregates;

}  // namespace streamsort
