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
    PaddedView latest = group_.view();
    const auto copies_to_keep = [&](const Frame& frame) {
      const PaddedView group = by_group_ ? frame.key().part(group_of(frame.key())) : frame.key();
      if (!same_bytes(group, latest)) {
        latest = group;
        taken_ = 0;
      }
      const auto copies = static_cast<uint32_t>(std::min<uint64_t>(frame.copies, limit_ - taken_));
      taken_ += copies;
      return copies;
    };
    SharedBlock kept;
    if (block->records() == 1) {  // it may be a long one, so it is not copied
      kept = copies_to_keep(block->last()) > 0 ? block : std::make_shared<Block>(0);
    } else {
      Block copied(block->view().size());
      block->for_each([&](const Frame& frame) {
        if (const uint32_t copies = copies_to_keep(frame)) copied.add(frame, copies);
      });
      kept = std::make_shared<Block>(std::move(copied));
    }
    const bool has_new_group = latest.data() != group_.view().data();
    if (has_new_group) group_.keep(latest, block);
    return kept;
  }

 private:
  uint64_t limit_;
  bool by_group_;
  KeptKey group_;
  uint64_t taken_ = 0;  // of `group_`
};

}  // namespace streamsort
