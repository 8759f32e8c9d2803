// A key from one block, for a stage that compares it with those of later blocks.
#pragma once

#include "base/block.h"

namespace streamsort {

class KeptKey {
 public:
  PaddedView view() const { return key_; }

  // A long key is not copied, and keeps its block alive instead.
  void keep(PaddedView key, const SharedBlock& block) {
    const bool is_long = key.size() > kLargestOrdinaryRecord;
    block_ = is_long ? block : nullptr;
    if (!is_long) copy_.assign(key);
    key_ = is_long ? key : copy_.view();
  }

 private:
  PaddedView key_;
  Bytes copy_;
  SharedBlock block_;
};

}  // namespace streamsort
