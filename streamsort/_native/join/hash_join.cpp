#include "join/hash_join.h"

#include <random>

namespace streamsort {
namespace {

// A slot is fetched so many rows before it is looked at, and so is the frame that it leads to.
constexpr size_t kAhead = 16;
constexpr size_t kBatch = 128;      // of frames that are indexed together, for the same reason
constexpr size_t kUsualSearch = 4;  // slots
constexpr size_t kSpareSlots = 1 << 15;

// While it stays in the cache a table can be sparse, so that a search seldom goes past one slot.
size_t slots_for(size_t rows) {
  return rows + std::max(rows / 3, std::min(15 * rows, kSpareSlots)) + 1;
}

uint64_t load_slot(const uint64_t* slot) { return __atomic_load_n(slot, __ATOMIC_RELAXED); }

}  // namespace

RightTable::RightTable(const Pairing& pairing, size_t capacity)
    : pairing_(pairing),
      capacity_(std::min<size_t>(capacity, kOffset)),
      seed_(std::random_device()()),
      frames_(capacity_) {}

size_t RightTable::memory() const {
  return frame_bytes_ + slots_for(row_count_) * sizeof(Slot) +
         repeats_.capacity() * sizeof(Repeat) + left_out_.capacity() * sizeof(uint32_t);
}

bool RightTable::add(const Block& block) {
  const View frames = block.view();
  const size_t slot_bytes = slots_for(row_count_ + block.records()) * sizeof(Slot);
  if (frame_bytes_ + frames.size() + slot_bytes > capacity_) return false;
  std::memcpy(frames_.data() + frame_bytes_, frames.data(), frames.size());
  frame_bytes_ += frames.size();
  row_count_ += block.records();
  return true;
}

[[gnu::always_inline]] inline RightTable::Slot* RightTable::likely(Slot* at, uint64_t hash) const {
  for (;; ++at) {
    if (at == slots() + slot_count_) at = slots();
    const Slot slot = load_slot(at);
    if (slot == 0 || ((slot ^ hash) & kHash) == 0) return at;
  }
}

[[gnu::always_inline]] inline RightTable::Slot* RightTable::find(Slot* at, uint64_t hash,
                                                                 PaddedView key) const {
  for (;; ++at) {
    const Slot slot = load_slot(at = likely(at, hash));
    if (slot == 0 || same_bytes(Frame(frame_of(slot)).key(), key)) return at;
  }
}

bool RightTable::index() {
  slot_count_ = slots_for(row_count_);
  slots_.emplace(slot_count_ * sizeof(Slot));
  Lookup batch[kBatch];
  for (const char* at = frames_.data(); at < frames_.data() + frame_bytes_;) {
    // A list that grows is held twice over for a moment, and then has twice the room.
    const size_t growth =
        2 * (repeats_.size() * sizeof(Repeat) + left_out_.size() * sizeof(uint32_t));
    if (memory() + growth > capacity_) return false;
    size_t count = 0;
    for (; count < kBatch && at < frames_.data() + frame_bytes_; at = Frame(at).end()) {
      batch[count] = lookup_of(Frame(at));
      __builtin_prefetch(batch[count++].slot);
    }
    for (const auto& [frame, hash, home] : std::span(batch, count)) {
      Slot& slot = *find(home, hash, Frame(frame).key());
      const auto offset = static_cast<uint32_t>(frame - frames_.data());
      const auto first = static_cast<uint32_t>(slot & kOffset);
      const size_t kept = (slot & kHasRepeats) != 0 ? 2 : 1;
      if (slot == 0) {
        slot = (hash & kHash) | kIsTaken | offset;
      } else if (pairing_.needs(SideRow(frame_of(slot)), kept, SideRow(frame))) {
        slot |= kHasRepeats;
        repeats_.emplace_back(first, offset);
      } else {
        left_out_.push_back(first);
      }
    }
  }
  std::ranges::sort(repeats_);
  return true;
}

[[gnu::always_inline]] inline RightTable::Partners RightTable::partners_of(Slot slot) const {
  if (slot == 0) return {};
  if ((slot & kHasRepeats) == 0) return {frames_.data(), frame_of(slot)};
  const auto first = static_cast<uint32_t>(slot & kOffset);
  const auto begin = std::ranges::lower_bound(repeats_, first, {}, &Repeat::first);
  const auto end = std::ranges::upper_bound(repeats_, first, {}, &Repeat::first);
  return {frames_.data(), frame_of(slot), std::span(begin, end)};
}

std::pair<Block, size_t> RightTable::frames_from(size_t offset, size_t size) const {
  Block out(size);
  while (offset < frame_bytes_ && out.weight() < size) {
    const Frame frame(frames_.data() + offset);
    out.add(frame, 1);
    offset += frame.whole().size();
  }
  return {std::move(out), offset};
}

std::pair<Block, size_t> RightTable::unmatched_from(size_t offset, size_t size) const {
  Block out(size);
  while (offset < frame_bytes_ && out.weight() < size) {
    const Frame frame(frames_.data() + offset);
    const SideRow row(frame.start);
    if (!is_matched(row.key())) pairing_.add(nullptr, &row, out);
    offset += frame.whole().size();
  }
  return {std::move(out), offset};
}

bool RightTable::is_matched(PaddedView key) const {
  const uint64_t hash = hash_of(key);
  return (*find(home_of(hash), hash, key) & kIsMatched) != 0;
}

size_t RightTable::count_unmatched() const {
  size_t count = 0;
  for (const Slot slot : std::span(slots(), slot_count_)) {
    const bool is_unmatched = (slot & (kIsTaken | kIsMatched)) == kIsTaken;
    count += is_unmatched;
    if ((slot & kHasRepeats) != 0 && is_unmatched) count += partners_of(slot).repeats.size();
  }
  for (const uint32_t first : left_out_) count += !is_matched(Frame(frames_.data() + first).key());
  return count;
}

std::optional<Block> Probe::next(size_t size) {
  if (lookups_.empty()) {
    lookups_.reserve(block_->records());
    block_->for_each([&](const Frame& frame) { lookups_.push_back(table_.lookup_of(frame)); });
  }
  if (done_ == lookups_.size()) return {};
  Block out(size);
  for (; done_ < lookups_.size() && out.weight() < size; ++done_) {
    if (done_ + 2 * kAhead < lookups_.size()) {
      __builtin_prefetch(lookups_[done_ + 2 * kAhead].slot);
      __builtin_prefetch(lookups_[done_ + 2 * kAhead].slot + kUsualSearch);
      RightTable::Lookup& soon = lookups_[done_ + kAhead];
      soon.slot = table_.likely(soon.slot, soon.hash);
      const char* const partner = table_.frame_of(load_slot(soon.slot));
      __builtin_prefetch(partner);
      __builtin_prefetch(partner + kCacheLine - 1);
    }
    const auto& [frame, hash, likely] = lookups_[done_];
    uint64_t* const found = table_.find(likely, hash, Frame(frame).key());
    const uint64_t slot = load_slot(found);
    if (slot != 0 && (slot & RightTable::kIsMatched) == 0) {
      __atomic_store_n(found, slot | RightTable::kIsMatched, __ATOMIC_RELAXED);
    }
    const auto partners = table_.partners_of(slot);
    if (!table_.pairing_.add_left(SideRow(frame), partners, next_partner_, size, out, unmatched))
      break;
  }
  return out;
}

}  // namespace streamsort
