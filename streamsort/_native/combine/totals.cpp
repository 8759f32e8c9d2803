#include "combine/totals.h"

#include "base/bad_record.h"

namespace streamsort {

TotalsLayout::Places TotalsLayout::add(const Aggregate& aggregate, size_t column) {
  const auto place_of = [&](Need fact) {
    return (aggregate.needs & fact) != 0 ? find_or_add(tallied, {column, fact}) : kNone;
  };
  const Places places = {
      .count = (aggregate.needs & kNeedsCount) != 0 ? find_or_add(counted, column) : kNone,
      .sum = place_of(kNeedsSum),
      .squares = place_of(kNeedsSquares),
      .least = place_of(kNeedsLeast),
      .greatest = place_of(kNeedsGreatest),
  };
  fixed_size = counted.size() * sizeof(uint64_t) + tallied.size() * sizeof(NarrowTally);
  return places;
}

Totals::Totals(TotalsLayout its_layout)
    : layout(std::move(its_layout)),
      counts(layout.counted.size()),
      tallies(layout.tallied.size()),
      digit_counts_(tallies.size()) {}

void Totals::clear() {
  for (uint64_t& count : counts) count = 0;
  for (Tally& tally : tallies) tally.narrow() = {};
}

PaddedView Totals::absorb(PaddedView data, uint32_t copies) {
  data.remove_suffix(layout.fixed_size);
  const char* at = end_of(data);
  for (uint64_t& count : counts) {
    uint64_t more;
    if (__builtin_mul_overflow(load<uint64_t>(at), copies, &more) ||
        __builtin_add_overflow(count, more, &count)) {
      throw BadRecord("counts more than 2^64 values", BadRecord::Cause::result);
    }
    at += sizeof count;
  }
  for (size_t i = 0; i < tallies.size(); ++i, at += sizeof(NarrowTally)) {
    const auto& stored = *reinterpret_cast<const NarrowTally*>(at);
    if (copies == 1 && accumulate(layout.tallied[i].fact, tallies[i].narrow(), stored)) continue;
    next_.narrow() = stored;
    if (next_.is_wide()) {
      const auto size = static_cast<size_t>(next_.narrow().units);
      data.remove_suffix(size);
      next_.restore_wide(View(end_of(data), size));
    }
    for (uint32_t copy = 0; copy < copies; ++copy) {
      accumulate(layout.tallied[i].fact, tallies[i], next_);
    }
  }
  return data;
}

void Totals::append_stored(Bytes& out) {
  for (size_t i = tallies.size(); i-- > 0;) {
    if (!tallies[i].is_wide()) continue;
    const size_t start = out.size();
    tallies[i].append_plain(out);
    digit_counts_[i] = out.size() - start;
  }
  char* at = out.extend(layout.fixed_size);
  for (const uint64_t count : counts) {
    store(at, count);
    at += sizeof count;
  }
  for (size_t i = 0; i < tallies.size(); ++i, at += sizeof(NarrowTally)) {
    store(at, tallies[i].narrow());
    if (tallies[i].is_wide()) reinterpret_cast<NarrowTally*>(at)->units = digit_counts_[i];
  }
}

Facts Totals::facts(const TotalsLayout::Places& places) const {
  const auto tally = [&](size_t place) -> const Tally& {
    return place == kNone ? unneeded_ : tallies[place];
  };
  return {places.count == kNone ? 0 : counts[places.count], tally(places.sum),
          tally(places.squares), tally(places.least), tally(places.greatest)};
}

void Totals::set_term(size_t tally, const Tally& value) {
  if (layout.tallied[tally].fact == kNeedsSquares) {
    tallies[tally].set(value.value() * value.value(), value.floating());
  } else {
    tallies[tally] = value;
  }
}

}  // namespace streamsort
