#include "merge/group_totals.h"

namespace streamsort {

using For = Aggregation::Listing::For;

GroupTotals::GroupTotals(const Aggregation& aggregation)
    : aggregation_(aggregation),
      totals_(aggregation.totals),
      picks_(aggregation.picked.size()),
      listed_(aggregation.listings.size()),
      brackets_(aggregation.calls.size()),
      results_(aggregation.calls.size()) {}

void GroupTotals::clear() {
  totals_.clear();
  std::ranges::fill(listed_, 0);
  for (Bytes& pick : picks_) pick.clear();
  last_value_.clear();
}

void GroupTotals::add_group_frame(const Frame& frame) {
  const char* at = totals_.absorb(frame.data(), frame.copies).data();
  for (Bytes& best : picks_) {
    const StoredPick rival(at);
    if (best.empty() || rival.beats(StoredPick(best.data()))) best.assign(rival.whole());
    at = end_of(rival.whole());
  }
}

void GroupTotals::add_value(PaddedView listed, uint32_t copies) {
  const auto listing = static_cast<uint8_t>(listed[0]);
  if (aggregation_.listings[listing].purpose == For::percentiles) {
    add_to_percentiles(listing, listed.after(1), copies);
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
    const Decimal rank = call.fraction * Decimal(totals_.counts[call.places.count] - 1, 0);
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

Tally GroupTotals::percentile(size_t call) const {
  if (listed_[aggregation_.calls[call].listing] == 0) return {};
  const auto& [_, weight, lower, upper] = brackets_[call];
  return Tally(weight.zero() ? lower : lower + weight * (upper - lower));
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
  const unsigned needs = call.aggregate->needs;
  const Tally at_percentile = (needs & kNeedsPercentile) != 0 ? percentile(index) : Tally();
  Facts facts = totals_.facts(call.places);
  facts.percentile = &at_percentile;
  if ((needs & kNeedsDifferent) != 0) facts.different = listed_[call.listing];
  const Tally number = call.aggregate->compute(facts);
  if (number.is_empty()) return {};
  results_[index].clear();
  number.append_plain(results_[index]);
  return {results_[index].view(), Cell::Type::result};
}

}  // namespace streamsort
