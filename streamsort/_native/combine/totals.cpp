#include "combine/totals.h"

namespace streamsort {

View Totals::stored_in(Bytes& scratch) const {
  // The fixed parts are made first, and moved behind the digits at the end.
  const size_t fixed_size = tallies_.size() * sizeof(NarrowTally);
  scratch.clear();
  scratch.extend(fixed_size);
  for (size_t i = 0; i < tallies_.size(); ++i) {
    NarrowTally narrow = tallies_[i].narrow();
    if (narrow.wide) {
      const std::string digits = tallies_[i].value().plain();
      scratch.append(digits);
      narrow.units = static_cast<int64_t>(digits.size());
    }
    store(scratch.data() + i * sizeof narrow, narrow);
  }
  char* moved = scratch.extend(fixed_size);
  std::memcpy(moved, scratch.data(), fixed_size);
  return scratch.view().after(fixed_size);
}

PaddedView Totals::restore_digits(PaddedView data) {
  for (auto tally = tallies_.rbegin(); tally != tallies_.rend(); ++tally) {
    if (!tally->narrow().wide) continue;
    const size_t size = tally->narrow().units;
    data.remove_suffix(size);
    tally->restore_wide(View(end_of(data), size));
  }
  return data;
}

bool absorb_in_place(const Operation& operation, NarrowTally* totals, const NarrowTally* next) {
  const std::span accumulators(operation.accumulators);
  // The first is merged only once the others are known to succeed, by a trial on copies.
  for (size_t i = 1; i < accumulators.size(); ++i) {
    NarrowTally trial = totals[i];
    if (!accumulators[i]->absorb_narrow(trial, next[i])) return false;
  }
  if (!accumulators[0]->absorb_narrow(totals[0], next[0])) return false;
  for (size_t i = 1; i < accumulators.size(); ++i)
    accumulators[i]->absorb_narrow(totals[i], next[i]);
  return true;
}

}  // namespace streamsort
