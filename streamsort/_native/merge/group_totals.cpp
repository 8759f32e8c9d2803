#include "merge/group_totals.h"

namespace streamsort {

using For = Aggregation::Listing::For;

GroupTotals::GroupTotals(const Aggregation& aggregation)
    : aggregation_(aggregation),
      counts_(aggregation.counted.size()),
      sums_(aggregation.sum_count),
      picks_(aggregation.picked.size()),
      listed_(aggregation.listings.size()),
      brackets_(aggregation.calls.size()),
      results_(aggregation.calls.size()) {}

void GroupTotals::clear() {
  std::ranges::fill(counts_, 0);
  std::ranges::fill(sums_, Sum());
  std::ranges::fill(listed_, 0);
  for (Bytes& pick : picks_) pick.clear();
  last_value_.clear();
}

void GroupTotals::add_group_frame(const Frame& frame) {
  const char* at = frame.data().data();
  for (uint64_t& count : counts_) {
    count += frame.copies * load<uint64_t>(at);
    at += sizeof count;
  }
  for (Sum& sum : sums_) {
    for (uint32_t copy = 0; copy < frame.copies; ++copy) sum.add(load<NarrowSum>(at));
    at += sizeof(NarrowSum);
  }
  for (Bytes& best : picks_) {
    const StoredPick rival(at);
    if (best.empty() || rival.beats(StoredPick(best.data()))) best.assign(rival.whole());
    at = end_of(rival.whole());
  }
}

void GroupTotals::add_value(PaddedView listed, uint32_t copies) {
  const auto listing = static_cast<uint8_t>(listed[0]);
  const For purpose = aggregation_.listings[listing].purpose;
  if (purpose == For::percentiles) {
    add_to_percentiles(listing, listed.after(1), copies);
  } else if (purpose != For::distinct) {
    add_long_number(listing, listed.after(1), copies);
  } else if (!same_bytes(listed, last_value_.view())) {
    ++listed_[listing];
    last_value_.clear();
    copy_padded(last_value_.extend(listed.size()), listed);
  }
}

// As in NumPy, a percentile's rank is its fraction of the last rank.
void GroupTotals::place_brackets(size_t listing) {
  for (size_t i = 0; i < brackets_.size(); ++i) {
    const Aggregation::Call& call = aggregation_.calls[i];
    if (call.listing != listing) continue;
    const Decimal rank = call.fraction * Decimal(counts_[call.count] - 1, 0);
    const Decimal lower_rank = rank.whole_part();
    brackets_[i] = {static_cast<uint64_t>(*lower_rank.to_integer()), rank - lower_rank, {}, {}};
  }
  next_wanted_rank_ = 0;
}

void GroupTotals::add_to_percentiles(size_t listing, View encoded, uint32_t copies) {
  const uint64_t first = listed_[listing];
  const uint64_t end = listed_[listing] += copies;
  if (first == 0) place_brackets(listing);
  if (end <= next_wanted_rank_) return;
  next_wanted_rank_ = UINT64_MAX;
  const auto fill = [&](uint64_t rank, Decimal& value) {
    if (rank >= end) {
      next_wanted_rank_ = std::min(next_wanted_rank_, rank);
    } else if (rank >= first) {
      value = decoded(encoded);
    }
  };
  for (size_t i = 0; i < brackets_.size(); ++i) {
    if (aggregation_.calls[i].listing != listing) continue;
    Bracket& bracket = brackets_[i];
    fill(bracket.lower_rank, bracket.lower);
    if (!bracket.weight.zero()) fill(bracket.lower_rank + 1, bracket.upper);
  }
}

void GroupTotals::add_long_number(size_t listing, View encoded, uint32_t copies) {
  const auto summed =
      std::ranges::find(aggregation_.summed, listing, &Aggregation::Summed::listing);
  const Decimal number = decoded(encoded);
  const Decimal all_copies = number * Decimal(copies, 0);
  sums_[summed->sum].add(all_copies);
  if (summed->has_squares) sums_[summed->sum + 1].add(all_copies * number);
}

Decimal GroupTotals::decoded(View encoded) {
  scratch_.clear();
  take_number(encoded, false, scratch_);
  return *Decimal::parse(scratch_.view());
}

Cell GroupTotals::picked(size_t pick) const {
  return picks_[pick].empty() ? Cell() : StoredPick(picks_[pick].data()).cell();
}

Cell GroupTotals::result(size_t index) {
  const Aggregation::Call& call = aggregation_.calls[index];
  if (call.aggregate->pick != Pick::none) return picked(call.pick);
  const auto needs = [&](Need need) { return (call.aggregate->needs & need) != 0; };
  Facts facts;
  if (needs(kNeedsCount)) facts.count = counts_[call.count];
  if (needs(kNeedsDifferent)) facts.different = listed_[call.listing];
  if (needs(kNeedsSum)) facts.sum = sums_[call.sum].value();
  if (needs(kNeedsSquares)) facts.squares = sums_[call.sum + 1].value();
  if (needs(kNeedsPercentile)) {
    const auto& [_, weight, lower, upper] = brackets_[index];
    facts.percentile = weight.zero() ? lower : lower + weight * (upper - lower);
  }
  const auto number = call.aggregate->compute(facts);
  if (!number) return {};
  results_[index].assign(number->plain());
  return {results_[index].view(), Cell::Type::result};
}

}  // namespace streamsort
