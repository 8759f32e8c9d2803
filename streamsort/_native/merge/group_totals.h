// All that is known of one group of a table, gathered from its frames in their sorted order. Its
// size does not depend on how many there are.
#pragma once

#include "combine/aggregation.h"

namespace streamsort {

class GroupTotals {
 public:
  explicit GroupTotals(const Aggregation& aggregation);

  void clear();
  // Every group frame comes before the first value frame.
  void add_group_frame(const Frame& frame);
  // `listed` is the key of a value frame, without the group.
  void add_value(PaddedView listed, uint32_t copies);

  Cell picked(size_t pick) const;
  // The text lasts until the next call for the same result, or until the totals change.
  Cell result(size_t call);

 private:
  // The two values that a percentile lies between, once the listing has reached them.
  struct Bracket {
    uint64_t lower_rank = 0;  // from 0
    Decimal weight;           // of the upper one
    Decimal lower;
    Decimal upper;
  };

  void place_brackets(size_t listing);
  void add_to_percentiles(size_t listing, View encoded, uint32_t copies);
  Tally percentile(size_t call) const;
  Decimal decoded(View encoded);

  const Aggregation& aggregation_;
  Totals totals_;
  std::vector<Bytes> picks_;      // each a StoredPick, or empty
  std::vector<uint64_t> listed_;  // for each listing, the values or the different values so far
  Bytes last_value_;
  std::vector<Bracket> brackets_;  // for each call
  uint64_t next_wanted_rank_ = 0;  // in the latest listing
  std::vector<Bytes> results_;
  Bytes scratch_;
};

}  // namespace streamsort
