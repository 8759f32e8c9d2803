#include "sort/cutoff.h"

#include "keys/layout.h"

namespace streamsort {
namespace {

// With malloc's headers and the room that containers keep for growing.
int64_t cost(View text) {
  constexpr int64_t kOverhead = 128;
  return static_cast<int64_t>(text.size()) + kOverhead;
}

}  // namespace

Block Cutoff::filter(const Block& block) {
  Block kept(block.view().size());
  block.for_each([&](const Frame& frame) {
    if (limit_ > 0 && admit(frame.key())) kept.add(frame, frame.copies);
  });
  return kept;
}

bool Cutoff::admit(View key) {
  const View group = group_of(key);
  if (!heap_ || group != group_) {
    group_ = group;
    const auto found = heaps_.find(group_);
    heap_ = found == heaps_.end() ? nullptr : &found->second;
  }
  key.remove_prefix(group.size());
  if (heap_ && heap_->size() == limit_) {
    const View worst = heap_->front();
    if (key >= worst) return false;
    if (memory_left_ + cost(worst) < cost(key)) return true;
    memory_left_ += cost(worst);
    std::pop_heap(heap_->begin(), heap_->end());
    heap_->pop_back();
  } else if (memory_left_ < cost(group) + cost(key)) {
    return true;
  }
  if (!heap_) {
    heap_ = &heaps_[group_];
    memory_left_ -= cost(group);
  }
  memory_left_ -= cost(key);
  heap_->emplace_back(key);
  std::push_heap(heap_->begin(), heap_->end());
  return true;
}

}  // namespace streamsort
