#include "merge/group_totals.h"

#include "combine/arithmetic.h"

namespace streamsort {

GroupTotals::GroupTotals(const Aggregation& aggregation, size_t room_for_values)
    : totals(aggregation.totals),
      values(aggregation.listings.empty() ? 0 : room_for_values),
      aggregation_(aggregation),
      picks_(aggregation.picked.size()),
      listings_(aggregation.listings.size()),
      brackets_(aggregation.calls.size()),
      results_(aggregation.calls.size()) {}

void GroupTotals::clear() {
  totals.clear();
  for (Bytes& pick : picks_) pick.clear();
  if (listings_.empty()) return;
  values.clear();
  std::ranges::fill(listings_, Progress());
  last_value_.clear();
  are_brackets_placed_ = false;
}

void GroupTotals::add_frame(const Frame& frame) {
  const auto [picks_and_totals, pack] = aggregation_.parts_of(frame);
  const char* at = totals.absorb(picks_and_totals, frame.copies).data();
  for (Bytes& best : picks_) {
    const StoredPick rival(at);
    if (best.empty() || rival.beats(StoredPick(best.data()))) best.assign(rival.whole());
    at = end_of(rival.whole());
  }
  for_each_in_pack(pack, [&](PaddedView value, uint64_t count) {
    values.add(value, count * frame.copies);
    listings_[static_cast<uint8_t>(value[0])].added += count * frame.copies;
  });
}

void GroupTotals::take_picks_and_totals(Bytes& out) {
  for (const Bytes& pick : picks_) out.append(pick.view());
  totals.append_stored(out);
  totals.clear();
}

void GroupTotals::count_held_values() {
  if (values.size() == 0) return;
  const auto is_distinct = [&](size_t listing) {
    return aggregation_.listings[listing].is_distinct();
  };
  place_brackets();
  // A value starts with the number of its listing, so those of earlier listings rank before it.
  ranks_.clear();
  bool has_distinct = false;
  uint64_t before = 0;
  for (size_t listing = 0; listing < listings_.size(); before += listings_[listing++].added) {
    has_distinct = has_distinct || is_distinct(listing);
    if (is_distinct(listing) || listings_[listing].added == 0) continue;
    for (size_t i = 0; i < brackets_.size(); ++i) {
      if (aggregation_.calls[i].listing != listing) continue;
      ranks_.push_back(before + brackets_[i].lower_rank);
      if (!brackets_[i].weight.is_zero()) ranks_.push_back(ranks_.back() + 1);
    }
  }
  std::ranges::sort(ranks_);
  if (has_distinct) values.merge_repeats();
  values.select(ranks_);
  for (size_t i = 0; i < values.size(); ++i) {
    const auto [value, count] = values[i];
    const auto listing = static_cast<uint8_t>(value[0]);
    if (is_distinct(listing)) {
      ++listings_[listing].counted;
    } else {
      add_to_percentiles(listing, value.after(1), count);
    }
  }
}

void GroupTotals::count_next_value(PaddedView value, uint64_t count) {
  if (!are_brackets_placed_) place_brackets();
  const auto listing = static_cast<uint8_t>(value[0]);
  if (!aggregation_.listing_of(value).is_distinct()) {
    add_to_percentiles(listing, value.after(1), count);
  } else if (!same_bytes(value, last_value_.view())) {
    ++listings_[listing].counted;
    last_value_.clear();
    copy_padded(last_value_.extend(value.size()), value);
  }
}

// As in NumPy, a percentile's rank is its fraction of the last rank.
void GroupTotals::place_brackets() {
  are_brackets_placed_ = true;
  for (size_t i = 0; i < brackets_.size(); ++i) {
    const Aggregation::Call& call = aggregation_.calls[i];
    if ((call.aggregate->needs & kNeedsPercentile) == 0) continue;
    const uint64_t count = listings_[call.listing].added;
    Bracket& bracket = brackets_[i];
    if (count <= 1) {
      bracket.lower_rank = 0;
      bracket.weight.set(int64_t{0});
      continue;
    }
    const Tally rank = call.fraction * whole_number(count - 1);
    bracket.lower_rank = whole_part(rank);
    bracket.weight = rank - whole_number(bracket.lower_rank);
  }
}

[[gnu::always_inline]] inline void GroupTotals::add_to_percentiles(size_t listing, View encoded,
                                                                   uint64_t count) {
  Progress& progress = listings_[listing];
  const uint64_t first = progress.counted;
  const uint64_t end = progress.counted += count;
  if (end <= progress.next_wanted_rank) return;
  progress.next_wanted_rank = UINT64_MAX;
  const auto fill = [&](uint64_t rank, Tally& value) {
    if (rank >= end) {
      progress.next_wanted_rank = std::min(progress.next_wanted_rank, rank);
    } else if (rank >= first) {
      decode(encoded, value);
    }
  };
  for (size_t i = 0; i < brackets_.size(); ++i) {
    if (aggregation_.calls[i].listing != listing) continue;
    Bracket& bracket = brackets_[i];
    fill(bracket.lower_rank, bracket.lower);
    if (!bracket.weight.is_zero()) fill(bracket.lower_rank + 1, bracket.upper);
  }
}

Tally GroupTotals::percentile(size_t call) const {
  if (listings_[aggregation_.calls[call].listing].counted == 0) return {};
  const auto& [_, weight, lower, upper] = brackets_[call];
  return weight.is_zero() ? lower : lower + weight * (upper - lower);
}

void GroupTotals::decode(View encoded, Tally& value) {
  scratch_.clear();
  take_number(encoded, false, scratch_);
  value.parse(scratch_.view());
}

Cell GroupTotals::picked(size_t pick) const {
  return picks_[pick].empty() ? Cell() : StoredPick(picks_[pick].data()).cell();
}

View GroupTotals::rank_of(size_t pick) const {
  return picks_[pick].empty() ? View() : StoredPick(picks_[pick].data()).rank();
}

Cell GroupTotals::result(size_t index) {
  const Aggregation::Call& call = aggregation_.calls[index];
  if (call.aggregate->pick != Pick::none) return picked(call.pick);
  const unsigned needs = call.aggregate->needs;
  const Tally at_percentile = (needs & kNeedsPercentile) != 0 ? percentile(index) : Tally();
  Facts facts = totals.facts(call.places);
  facts.percentile = &at_percentile;
  if ((needs & kNeedsDifferent) != 0) facts.different = listings_[call.listing].counted;
  const Tally number = call.aggregate->compute(facts);
  if (number.is_empty()) return {};
  results_[index].clear();
  number.append_plain(results_[index]);
  return {results_[index].view(), Cell::Type::result};
}

}  // namespace streamsort
