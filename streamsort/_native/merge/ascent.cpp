#include "merge/ascent.h"

namespace streamsort {

// `key` must not point into `largest_`, which this overwrites.
void Ascent::remember(PaddedView key, const SharedBlock& block) {
  if (!largest_) largest_.emplace();
  largest_->keep(key, block);
}

std::optional<size_t> Ascent::first_descent(const Block& block, bool strict) const {
  PaddedView previous = largest_ ? largest_->view() : PaddedView();
  size_t index = 0;
  for (const char* at = block.view().data(); at < end_of(block.view()); ++index) {
    const Frame frame(at);
    const int sign = compare(frame.key(), previous);
    if (sign < 0 || (strict && sign == 0 && (index > 0 || largest_))) return index;
    previous = frame.key();
    at = frame.end();
  }
  return {};
}

std::optional<size_t> Ascent::find_descent(const SharedBlock& block, bool strict) {
  const std::optional<size_t> found = first_descent(*block, strict);
  if (!block->empty()) remember(block->last().key(), block);
  return found;
}

bool Ascent::passes(const SharedBlock& block) {
  if (!descents_.empty() || first_descent(*block, false)) return false;
  if (!block->empty()) remember(block->last().key(), block);
  return true;
}

void Ascent::flush_descents(PaddedView key, Block& out) {
  if (descents_.empty()) return;
  out.add(key, 0, descents_.view());
  descents_.clear();
}

Block Ascent::glue_descents(const SharedBlock& block) {
  Block glued(block->view().size());
  PaddedView largest = largest_ ? largest_->view() : PaddedView();
  bool rose = false;
  block->for_each([&](const Frame& frame) {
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
  if (rose) remember(largest, block);
  return glued;
}

Block Ascent::finish() {
  Block glued(descents_.size());
  if (largest_) flush_descents(largest_->view(), glued);
  return glued;
}

}  // namespace streamsort
