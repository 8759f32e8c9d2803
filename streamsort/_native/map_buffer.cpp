#include "map_buffer.h"

namespace streamsort {
namespace {

// A frame this large is copied a few more times on its way out, so the buffer leaves room.
constexpr size_t kLargeFrame = 256 << 10;
constexpr size_t kCopiesOfLargeFrame = 3;
constexpr size_t kPrefetchAhead = 16;
// A table that combined fewer than one record in eight sits out this many fills.
constexpr int kTableRest = 7;

size_t whole_entries(size_t size) { return size / sizeof(Entry) * sizeof(Entry); }

}  // namespace

MapBuffer::MapBuffer(size_t capacity, std::optional<Operation> operation)
    : capacity_(whole_entries(std::clamp<size_t>(capacity, 256, kMaxCapacity))),
      memory_(capacity_),
      table_size_(operation ? whole_entries(capacity_ / 5) : 0),
      top_(reinterpret_cast<Entry*>(memory_.data() + capacity_ - table_size_)) {
  if (operation) {
    table_.emplace(*operation, memory_.data(), reinterpret_cast<char*>(top_), table_size_);
  }
}

void MapBuffer::clear() {
  if (table_) {
    if (fills_without_table_) {
      --fills_without_table_;
    } else if (table_->combined() < size_ / 8) {
      fills_without_table_ = kTableRest;
    }
    if (!fills_without_table_) table_->clear();
  }
  used_ = size_ = largest_ = reserved_ = stale_digits_ = 0;
}

bool MapBuffer::make_room_for_large(size_t size) {
  const size_t needed = used_ + size * (1 + kCopiesOfLargeFrame) + 2 * sizeof(Entry) * (size_ + 1);
  if (needed > capacity_ - table_size_) return false;
  reserved_ = size * kCopiesOfLargeFrame;
  memory_.release(memory_.data() + used_, top_ - size_);
  return true;
}

inline std::optional<uint32_t> MapBuffer::append(const Frame& frame) {
  const View whole = frame.whole();
  const size_t entries = (size_ + 1) * sizeof(Entry);
  const size_t scratch = table_ ? table_size_ : entries;
  const size_t frames = used_ + whole.size() + kPadding + reserved_;
  if (entries > scratch || frames + entries + scratch > capacity_) return {};
  if (whole.size() > largest_) {
    if (whole.size() > kLargeFrame && !make_room_for_large(whole.size())) return {};
    largest_ = whole.size();
  }
  const auto offset = static_cast<uint32_t>(std::exchange(used_, used_ + whole.size()));
  copy_padded(memory_.data() + offset, whole);
  if (size_ == 0) {
    shared_ = Frame(memory_.data()).key();
  } else if (!shared_.empty()) {
    const size_t shared = common_prefix(shared_, frame.key());
    if (shared < shared_.size()) shared_ = shared_.substr(0, shared), stale_digits_ = size_;
  }
  *(top_ - ++size_) = {Entry::digit_of(frame.key(), shared_.size()), offset, 0};
  return offset;
}

size_t MapBuffer::add(const Block& block, size_t start) {
  const char *begin = block.view().data(), *at = begin + start, *end = end_of(block.view());
  if (table_ && !fills_without_table_) {
    return table_->add(at, end, [this](const Frame& frame) { return append(frame); }) - begin;
  }
  while (at < end) {
    const Frame frame(at);
    if (!append(frame)) break;
    at = frame.end();
  }
  return at - begin;
}

Entries MapBuffer::entries() const {
  return {memory_.data(), top_ - size_, top_, table_ ? top_ : top_ - 2 * size_, shared_.size()};
}

Entries MapBuffer::entries_by_arrival() {
  std::reverse(top_ - size_, top_);
  const Entries all = entries();
  for (Entry* entry = all.begin; entry < all.begin + stale_digits_; ++entry) {
    entry->digit = Entry::digit_of(all.key(*entry), all.shared);
  }
  return all;
}

void MapBuffer::sort(Algorithm algorithm) {
  constexpr void (*kSorts[])(const Entries&) = {radix_sort,  merge_sort, quick_sort,
                                                hybrid_sort, heap_sort,  stl_sort};
  kSorts[static_cast<int>(algorithm)](entries_by_arrival());
  if (algorithm != Algorithm::radix && algorithm != Algorithm::mergesort) settle_ties(entries());
}

std::pair<Block, size_t> MapBuffer::gather(size_t start, size_t block_size) const {
  const Entries all = entries();
  Block block(block_size);
  const Entry* at = all.begin + start;
  for (; at < all.end; ++at) {
    if (static_cast<size_t>(all.end - at) > kPrefetchAhead) {
      const char* ahead = all.frames + at[kPrefetchAhead].offset;
      __builtin_prefetch(ahead), __builtin_prefetch(ahead + std::min<size_t>(largest_, 64));
      __builtin_prefetch(ahead + std::min<size_t>(largest_, 128));
    }
    const Frame frame(all.frames + at->offset);
    if (!block.empty()) {
      if (block.weight() + frame.whole().size() > block_size) break;
      if (at->digit == at[-1].digit && block.repeat_last(frame)) continue;
    }
    block.add(frame, frame.copies);
  }
  return {std::move(block), at - all.begin};
}

size_t MapBuffer::shrink() {
  memory_.release(memory_.data() + used_, top_ - size_);
  memory_.release(top_, memory_.data() + capacity_);
  return used_ + size_ * sizeof(Entry);
}

View MapBuffer::lend_offsets() {
  const Entries all = entries_by_arrival();
  char* offsets = reinterpret_cast<char*>(all.scratch);
  for (size_t i = 0; i < size_; ++i) store(offsets + 4 * i, all.begin[i].offset);
  return {offsets, 4 * size_};
}

void MapBuffer::adopt_offsets() {
  const Entries all = entries();
  // The entries are still in offset order. Each is given its new place, and moved there.
  constexpr uint32_t kUnclaimed = 0;
  for (size_t i = 0; i < size_; ++i) {
    const auto offset = load<uint32_t>(reinterpret_cast<char*>(all.scratch) + 4 * i);
    Entry* entry = std::partition_point(all.begin, all.end,
                                        [&](const Entry& other) { return other.offset < offset; });
    if (entry == all.end || entry->offset != offset) {
      throw std::invalid_argument("replaced an offset with one that is no record's");
    }
    if (entry->place != kUnclaimed)
      throw std::invalid_argument("lost one offset and repeated another");
    entry->place = static_cast<uint32_t>(i + 1);
  }
  for (Entry* entry = all.begin; entry < all.end; ++entry) all.scratch[entry->place - 1] = *entry;
  std::copy_n(all.scratch, size_, all.begin);
  if (!settle_ties(all)) throw std::invalid_argument("left the keys out of order");
}

View MapBuffer::key_at(size_t offset) const {
  if (offset < used_) {
    const View key = Frame(memory_.data() + offset).key();
    if (static_cast<size_t>(key.data() - memory_.data()) + key.size() <= used_) return key;
  }
  throw std::invalid_argument("no record starts at offset " + std::to_string(offset));
}

}  // namespace streamsort
