#include "sort/map_buffer.h"

#include <stdexcept>
#include <string>

namespace streamsort {
namespace {

constexpr size_t kMinCapacity = 256;
// The table is sized for frames like those of the last fill, and at first for frames of this size.
constexpr size_t kUsualFrame = 32;
constexpr size_t kLargestFrameToPlanFor = 96;  // in case later ones are smaller
// A frame past the ordinary is copied a few more times on its way out, so the buffer leaves room.
constexpr size_t kCopiesOfLargeFrame = 3;
constexpr ptrdiff_t kPrefetchAhead = 32;
// A table that combined fewer than one record in this many sits out the next few fills.
constexpr size_t kWorthwhileOneIn = 8;
constexpr int kFillsToSitOut = 7;

size_t whole_entries(size_t size) { return size / sizeof(Entry) * sizeof(Entry); }

// Each frame also needs an entry, and as much again in the table.
size_t size_of_table(size_t capacity, size_t frame_size) {
  return capacity / (frame_size + 2 * sizeof(Entry)) * sizeof(Entry);
}

// Puts equal keys in arrival order. False if the keys do not ascend.
bool settle_ties(const Entries& entries) {
  for (Entry* tie = entries.begin; tie < entries.end;) {
    Entry* next = tie + 1;
    for (; next < entries.end; ++next) {
      const int sign = entries.compare(*tie, *next);
      if (sign > 0) return false;
      if (sign < 0) break;
    }
    std::sort(tie, next, [](const Entry& a, const Entry& b) { return a.offset < b.offset; });
    tie = next;
  }
  return true;
}

}  // namespace

MapBuffer::MapBuffer(size_t capacity, std::shared_ptr<const Absorber> absorber)
    : capacity_(whole_entries(std::clamp(capacity, kMinCapacity, kMaxCapacity))),
      memory_(capacity_),
      absorber_(std::move(absorber)) {
  lay_out(kUsualFrame);
}

void MapBuffer::lay_out(size_t frame_size) {
  table_bytes_ = absorber_ ? size_of_table(capacity_, frame_size) : 0;
  char* const table = memory_.data() + capacity_ - table_bytes_;
  entries_end_ = reinterpret_cast<Entry*>(table);
  poison(memory_.data(), capacity_ - table_bytes_);
  unpoison(table, table_bytes_);
  table_.reset();
  if (absorber_ && fills_without_table_ == 0) {
    table_.emplace(*absorber_, memory_.data(), table, table_bytes_, size_);
  }
}

void MapBuffer::clear() {
  if (fills_without_table_ > 0) {
    --fills_without_table_;
  } else if (table_ && table_->combined() < size_ / kWorthwhileOneIn) {
    fills_without_table_ = kFillsToSitOut;
  }
  lay_out(size_ == 0 ? kUsualFrame : std::min(frame_bytes_ / size_, kLargestFrameToPlanFor));
  most_frame_bytes_ = std::max(most_frame_bytes_, frame_bytes_);
  most_entries_ = std::max(most_entries_, size_);
  size_ = frame_bytes_ = largest_frame_ = reserved_bytes_ = stale_digits_ = 0;
}

bool MapBuffer::make_room_for_large(size_t size) {
  const size_t reserved = size * kCopiesOfLargeFrame;
  const size_t entries_and_scratch = kRoomBesideFrame * (size_ + 1);
  if (frame_bytes_ + size + reserved + entries_and_scratch > capacity_ - table_bytes_) return false;
  reserved_bytes_ = reserved;
  if (most_frame_bytes_ + kRoomBesideFrame * most_entries_ + reserved > capacity_ - table_bytes_) {
    memory_.release(memory_.data() + frame_bytes_, entries_end_ - size_);
    most_frame_bytes_ = most_entries_ = 0;
  }
  return true;
}

inline std::optional<uint32_t> MapBuffer::append(const Frame& frame) {
  const PaddedView whole = frame.whole();
  const size_t for_entries = (size_ + 1) * sizeof(Entry);
  const size_t for_scratch = absorber_ ? table_bytes_ : for_entries;
  const size_t for_frames = frame_bytes_ + whole.size() + kPadding + reserved_bytes_;
  if (for_entries > for_scratch || for_frames + for_entries + for_scratch > capacity_) return {};
  if (whole.size() > largest_frame_) {
    if (whole.size() > kLargestOrdinaryRecord && !make_room_for_large(whole.size())) return {};
    largest_frame_ = whole.size();
  }

  const auto offset = static_cast<uint32_t>(frame_bytes_);
  frame_bytes_ += whole.size();
  unpoison(memory_.data() + offset, whole.size() + kPadding);
  copy_padded(memory_.data() + offset, whole);

  if (size_ == 0) {
    shared_ = Frame(memory_.data()).key();
  } else if (!shared_.empty()) {
    const size_t still_shared = common_prefix(shared_, frame.key());
    if (still_shared < shared_.size()) {
      shared_ = shared_.first(still_shared);
      stale_digits_ = size_;
    }
  }
  ++size_;
  Entry* entry = entries_end_ - size_;
  unpoison(entry, sizeof *entry);
  *entry = {Entry::digit_of(frame.key(), shared_.size()), offset, 0};
  return offset;
}

size_t MapBuffer::add(const Block& block, size_t start) {
  const char* const begin = block.view().data();
  const char* const end = end_of(block.view());
  const char* at = begin + start;
  if (table_) {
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
  Entry* const begin = entries_end_ - size_;
  Entry* const scratch = absorber_ ? entries_end_ : begin - size_;
  return {memory_.data(), begin, entries_end_, scratch, shared_.size()};
}

// Entries were added from the end backwards, and the first ones may have stale digits.
Entries MapBuffer::prepare_for_sort() {
  const Entries all = entries();
  std::reverse(all.begin, all.end);
  for (Entry* entry = all.begin; entry < all.begin + stale_digits_; ++entry) {
    entry->digit = Entry::digit_of(all.key(*entry), all.shared);
  }
  unpoison(all.scratch, size_ * sizeof(Entry));
  return all;
}

void MapBuffer::sort(const Algorithm& algorithm) {
  const Entries all = prepare_for_sort();
  algorithm.sort(all);
  if (!algorithm.stable && !settle_ties(all)) {
    throw std::logic_error(std::string(algorithm.name) + " left the keys out of order");
  }
}

std::pair<Block, size_t> MapBuffer::gather(size_t start, size_t block_size) const {
  const Entries all = entries();
  Block block(block_size);
  const Entry* at = all.begin + start;
  const size_t usually_read = frame_bytes_ / std::max<size_t>(size_, 1) + kPadding;
  for (; at < all.end; ++at) {
    if (all.end - at > kPrefetchAhead) {
      prefetch_range(all.frames + at[kPrefetchAhead].offset, usually_read);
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
  memory_.release(memory_.data() + frame_bytes_, entries_end_ - size_);
  memory_.release(entries_end_, memory_.data() + capacity_);
  return frame_bytes_ + size_ * sizeof(Entry);
}

View MapBuffer::lend_offsets() {
  const Entries all = prepare_for_sort();
  char* offsets = reinterpret_cast<char*>(all.scratch);
  for (size_t i = 0; i < size_; ++i) store(offsets + i * sizeof(uint32_t), all.begin[i].offset);
  return {offsets, size_ * sizeof(uint32_t)};
}

void MapBuffer::adopt_offsets() {
  const Entries all = entries();
  const char* offsets = reinterpret_cast<const char*>(all.scratch);
  // The entries are still in offset order. Each is given its new place, from 1, and moved there.
  constexpr uint32_t kNoPlace = 0;
  for (size_t i = 0; i < size_; ++i) {
    const auto offset = load<uint32_t>(offsets + i * sizeof(uint32_t));
    Entry* entry = std::partition_point(all.begin, all.end,
                                        [&](const Entry& other) { return other.offset < offset; });
    if (entry == all.end || entry->offset != offset) {
      throw std::invalid_argument("replaced an offset with one that is no record's");
    }
    if (entry->place != kNoPlace) {
      throw std::invalid_argument("lost one offset and repeated another");
    }
    entry->place = static_cast<uint32_t>(i + 1);
  }
  for (Entry* entry = all.begin; entry < all.end; ++entry) all.scratch[entry->place - 1] = *entry;
  std::copy_n(all.scratch, size_, all.begin);
  if (!settle_ties(all)) throw std::invalid_argument("left the keys out of order");
}

View MapBuffer::key_at(size_t offset) const {
  if (offset < frame_bytes_) {
    const Frame frame(memory_.data() + offset);
    if (offset + frame.header_size() + frame.key_size <= frame_bytes_) return frame.key();
  }
  throw std::invalid_argument("no record starts at offset " + std::to_string(offset));
}

}  // namespace streamsort
