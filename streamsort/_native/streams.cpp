#include "streams.h"

#include "encoder.h"

namespace streamsort {

Block FirstOfEach::filter(const Block& block) {
  Block kept(block.view().size());
  block.for_each([&](const Frame& frame) {
    const View group = by_group_ ? group_of(frame.key()) : frame.key();
    if (group != group_.view()) group_.clear(), group_.append(group), taken_ = 0;
    const uint64_t copies = std::min<uint64_t>(frame.copies, limit_ - taken_);
    if (copies) kept.add(frame, static_cast<uint32_t>(copies));
    taken_ += copies;
  });
  return kept;
}

Block Cutoff::filter(const Block& block) {
  Block kept(block.view().size());
  block.for_each([&](const Frame& frame) {
    if (limit_ && admit(frame.key())) kept.add(frame, frame.copies);
  });
  return kept;
}

bool Cutoff::admit(View key) {
  // With malloc's headers and the room that containers keep for growing.
  const auto cost = [](View text) { return static_cast<int64_t>(text.size()) + 128; };
  const View group = group_of(key);
  if (!heap_ || group != group_) {
    group_ = group;
    const auto found = heaps_.find(group_);
    heap_ = found == heaps_.end() ? nullptr : &found->second;
  }
  key.remove_prefix(group.size());
  if (heap_ && heap_->size() == limit_) {
    if (key >= heap_->front()) return false;
    if (memory_ + cost(heap_->front()) < cost(key)) return true;
    memory_ += cost(heap_->front());
    std::pop_heap(heap_->begin(), heap_->end());
    heap_->pop_back();
  } else if (memory_ < cost(group) + cost(key)) {
    return true;
  }
  if (!heap_) heap_ = &heaps_[group_], memory_ -= cost(group);
  memory_ -= cost(key);
  heap_->emplace_back(key);
  std::push_heap(heap_->begin(), heap_->end());
  return true;
}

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
    if (!found && previous && frame.key().compare(*previous) < int{strict}) found = index;
    previous = frame.key(), ++index;
  });
  if (previous) remember(*previous);
  return found;
}

Block Ascent::glue_descents(const Block& block) {
  Block glued(block.view().size());
  View largest = largest_ ? largest_->view() : View();
  bool rose = false;
  const auto flush = [&] {
    if (descents_.size()) glued.add(largest, 0, descents_.view());
    descents_.clear();
  };
  block.for_each([&](const Frame& frame) {
    if (frame.key() < largest) return append_data(frame, descents_);
    flush();
    glued.add(frame, frame.copies);
    largest = frame.key();
    rose = true;
  });
  // Each flush copies the key. Waiting for as many bytes of descents keeps the time linear.
  if (descents_.size() >= largest.size()) flush();
  if (rose) remember(largest);
  return glued;
}

Block Ascent::finish() {
  Block glued(descents_.size());
  if (descents_.size()) glued.add(largest_->view(), 0, descents_.view());
  descents_.clear();
  return glued;
}

std::vector<std::pair<uint32_t, Block>> split_partitions(const Block& block) {
  std::vector<std::pair<uint32_t, Block>> parts;
  if (block.empty()) return parts;
  const uint32_t last = read_partition(block.last().key());
  block.for_each([&](const Frame& frame) {
    const uint32_t partition = read_partition(frame.key());
    if (parts.empty() || parts.back().first != partition) {
      const size_t rest = end_of(block.view()) - frame.start;
      parts.emplace_back(partition, Block(partition == last ? rest : 0));
    }
    parts.back().second.add(frame, frame.copies);
  });
  return parts;
}

}  // namespace streamsort
