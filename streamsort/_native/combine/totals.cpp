#include "combine/totals.h"

namespace streamsort {
namespace {

class TotalsAbsorber final : public Absorber {
 public:
  explicit TotalsAbsorber(const Operation& operation) : accumulators_(operation.accumulators) {}

  bool absorb(const Frame& held, const Frame& next) const override {
    // One key may have several spellings, and it is for the fold to choose among them.
    const PaddedView spelling = without_tallies(held);
    const bool is_all_key = held.size == next.size && end_of(spelling) == end_of(held.key());
    if (!is_all_key && !same_bytes(spelling, without_tallies(next))) return false;

    auto* totals = reinterpret_cast<NarrowTally*>(writable(end_of(spelling)));
    const auto* terms = reinterpret_cast<const NarrowTally*>(end_of(without_tallies(next)));
    // The first is merged only once the others are known to succeed, by a trial on copies.
    for (size_t i = 1; i < accumulators_.size(); ++i) {
      NarrowTally trial = totals[i];
      if (!accumulators_[i]->absorb_narrow(trial, terms[i])) return false;
    }
    if (!accumulators_[0]->absorb_narrow(totals[0], terms[0])) return false;
    for (size_t i = 1; i < accumulators_.size(); ++i) {
      accumulators_[i]->absorb_narrow(totals[i], terms[i]);
    }
    return true;
  }

 private:
  PaddedView without_tallies(const Frame& frame) const {
    return frame.data().first(frame.data().size() - accumulators_.size() * sizeof(NarrowTally));
  }

  std::span<const Accumulator* const> accumulators_;
};

}  // namespace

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

std::shared_ptr<Absorber> absorber_of(const Operation& operation) {
  return std::make_shared<TotalsAbsorber>(operation);
}

}  // namespace streamsort
