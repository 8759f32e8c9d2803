// An accumulator: a way to merge two tallies into one.
//
// Tallies meet in an order that depends on buffers and threads, so an accumulator must be exact,
// associative and commutative. It handles the value only; the counts are added for it.
#pragma once

#include "base/bad_record.h"
#include "base/tally.h"

namespace streamsort {

struct Accumulator {
  void (*merge)(Tally& total, const Tally& next);
  // An optional shortcut, for two narrow tallies. To decline, it leaves `total` alone and returns
  // false. Without one, repeated keys are combined only after the sort.
  bool (*merge_narrow)(NarrowTally& total, const NarrowTally& next) = nullptr;

  // False, with nothing changed, where the shortcut does not apply.
  bool absorb_narrow(NarrowTally& total, const NarrowTally& next) const {
    uint64_t count;
    if (total.wide || next.wide || __builtin_add_overflow(total.count, next.count, &count)) {
      return false;
    }
    if (!merge_narrow || !merge_narrow(total, next)) return false;
    total.count = count;
    return true;
  }

  void absorb(Tally& total, const Tally& next) const {
    if (absorb_narrow(total.narrow(), next.narrow())) return;
    uint64_t count;
    if (__builtin_add_overflow(total.count(), next.count(), &count)) {
      throw BadRecord("counts more than 2^64 values", BadRecord::Cause::result);
    }
    merge(total, next);
    total.set_count(count);
  }
};

extern const Accumulator kAdd;  // the total is a float if either side is
// In these two, an integer wins against an equal float.
extern const Accumulator kKeepLeast;
extern const Accumulator kKeepGreatest;

}  // namespace streamsort
