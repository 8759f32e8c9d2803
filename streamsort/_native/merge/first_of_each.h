// Keeps the first records of each group in a sorted stream, for --top, --limit and -u.
#pragma once

#include "keys/layout.h"
#include "merge/kept_key.h"

namespace streamsort {

class FirstOfEach {
 public:
  // Unless `by_group`, each whole key counts as a group.
  FirstOfEach(uint64_t limit, bool by_group) : limit_(limit), by_group_(by_group) {}

  // A group may go on from one block to the next.
  SharedBlock filter(const SharedBlock& block) {
    const bool is_one_record = block->records() == 1;  // perhaps a long one, so it is not copied
    auto kept = std::make_shared<Block>(is_one_record ? 0 : block->view().size());
    uint64_t records_kept = 0;
    PaddedView latest = group_.view();
    block->for_each([&](const Frame& frame) {
      const PaddedView group = by_group_ ? frame.key().part(group_of(frame.key())) : frame.key();
      if (!same_bytes(group, latest)) {
        latest = group;
        taken_ = 0;
      }
      const uint64_t copies = std::min<uint64_t>(frame.copies, limit_ - taken_);
      if (copies > 0 && !is_one_record) kept->add(frame, static_cast<uint32_t>(copies));
      records_kept += copies;
      taken_ += copies;
    });
    if (latest.data() != group_.view().data()) group_.keep(latest, block);
    return records_kept == block->records() ? block : kept;
  }

 private:
  uint64_t limit_;
  bool by_group_;
  KeptKey group_;
  uint64_t taken_ = 0;  // of `group_`
};

}  // namespace streamsort
