#include "merge/ascent.h"

namespace streamsort {

// `key` may be a view of the old one.
void Ascent::remember(View key) {
  Bytes copy;
  copy.append(key);
  largest_ = std::move(copy);
}

std::optional<size_t> Ascent::find_descent(const Block& block, bool strict) {
  std::optional<View> previous;
  if (largest_) previous = largest_->view();
  std::optional<size_t> found;
  size_t index = 0;
  block.for_each([&](const Frame& frame) {
    if (!found && previous) {
      const int sign = frame.key().compare(*previous);
      if (sign < 0 || (strict && sign == 0)) found = index;
    }
    previous = frame.key();
    ++index;
  });
  if (previous) remember(*previous);
  return found;
}

void Ascent::flush_descents(PaddedView key, Block& out) {
  if (descents_.empty()) return;
  out.add(key, 0, descents_.view());
  descents_.clear();
}

Block Ascent::glue_descents(const Block& block) {
  Block glued(block.view().size());
  PaddedView largest = largest_ ? largest_->view() : PaddedView();
  bool rose = false;
  block.for_each([&](const Frame& frame) {
    if (frame.key() < largest) {
      append_data(frame, descents_);
    } else {
      flush_descents(largest, glued);
      glued.add(frame, frame.copies);
      largest = frame.key();
      rose = true;
    }
  });
  // Each flush copies the key. Waiting for as many bytes of descents keeps the time linear.
  if (descents_.size() >= largest.size()) flush_descents(largest, glued);
  if (rose) remember(largest);
  return glued;
}

Block Ascent::finish() {
  Block glued(descents_.size());
  if (largest_) flush_descents(largest_->view(), glued);
  return glued;
}

}  // namespace streamsort
