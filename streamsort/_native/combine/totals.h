// Totals: the tallies that an operation keeps for one key, and their form inside a frame.
//
//   a frame's data:  the record's key, the digits of each wide tally, a NarrowTally for each tally
//
// A stored wide tally has the length of its digits in `units`.
#pragma once

#include <memory>
#include <vector>

#include "combine/absorber.h"
#include "combine/operation.h"

namespace streamsort {

class Totals {
 public:
  explicit Totals(const Operation& operation)
      : operation_(&operation),
        tallies_(operation.accumulators.size()),
        reads_one_value_(operation.read == read_value && tallies_.size() == 1) {}

  std::span<const Tally> tallies() const { return tallies_; }

  // Becomes the totals of one record. False if the record is to be skipped.
  bool read(const Format& format, const Record& record) {
    // The commonest case is worth saving a call for.
    if (reads_one_value_) return format.read_number(record, tallies_[0]);
    return operation_->read(format, record, tallies_);
  }

  void absorb(const Totals& next) {
    size_t i = 0;
    for (const Accumulator* accumulator : operation_->accumulators) {
      accumulator->absorb(tallies_[i], next.tallies_[i]);
      ++i;
    }
  }

  // The bytes that end a frame. They last as long as these totals and `scratch` are left alone.
  View stored(Bytes& scratch) const {
    const NarrowTally& first = tallies_[0].narrow();
    if (tallies_.size() > 1 || first.wide) return stored_in(scratch);
    return {reinterpret_cast<const char*>(&first), sizeof first};
  }

  // Becomes the totals that end a frame's data, and returns the record's key.
  PaddedView restore(PaddedView data) {
    bool any_wide = false;
    for (auto tally = tallies_.rbegin(); tally != tallies_.rend(); ++tally) {
      data.remove_suffix(sizeof(NarrowTally));
      tally->narrow() = load<NarrowTally>(end_of(data));
      if (tally->narrow().wide) any_wide = true;
    }
    return any_wide ? restore_digits(data) : data;
  }

 private:
  View stored_in(Bytes& scratch) const;
  PaddedView restore_digits(PaddedView data);

  const Operation* operation_;
  std::vector<Tally> tallies_;
  bool reads_one_value_;
};

// Merges stored totals where they lie, as long as all stay narrow.
std::shared_ptr<Absorber> absorber_of(const Operation& operation);

}  // namespace streamsort
