// Finds the frame that already tallies a key, so that repeated keys take no room in the buffer.
// It is only a shortcut: whatever it fails to combine is combined after the sort.
#pragma once

#include <random>

#include "block.h"
#include "tally.h"

namespace streamsort {

class TallyTable {
 public:
  // `memory` is zeroed, and stays at most half full. The table starts in a corner of it and
  // grows with the keys, so that few keys touch few pages.
  TallyTable(Operation operation, char* frames, char* memory, size_t size)
      : operation_(operation),
        frames_(frames),
        slots_(reinterpret_cast<Slot*>(memory)),
        most_slots_(size / sizeof(Slot)),
        count_(std::min(most_slots_, kFirstSlots)),
        seed_(std::random_device{}()) {}

  // Combines frames until one is new and `append`, which returns its offset, has no room for it.
  template <class Append>
  const char* add(const char* at, const char* end, Append append) {
    while (at < end) {
      if (count_ < most_slots_ && held_ > count_ / kGrowth) grow();
      // Three passes over a batch, so that the misses on slots and on frames overlap.
      uint64_t hashes[kBatch];
      size_t size = 0;
      for (const char* next = at; size < kBatch && next < end; ++size) {
        const Frame frame(next);
        next = frame.end();
        hashes[size] = hash_bytes(identity(frame), seed_);
        __builtin_prefetch(home(hashes[size]));
      }
      for (size_t i = 0; i < size; ++i) {
        const char* frame = frames_ + home(hashes[i])->offset;
        __builtin_prefetch(frame), __builtin_prefetch(frame + 63);
      }
      for (size_t i = 0; i < size; ++i) {
        const Frame frame(at);
        const auto tag = tag_of(hashes[i]);
        Slot* slot = find(frame, home(hashes[i]), tag);
        if (slot->tag && absorb(Frame(frames_ + slot->offset), frame)) {
          ++combined_;
        } else if (const std::optional<uint32_t> offset = append(frame)) {
          *slot = {*offset, tag};
          ++held_;
        } else {
          return at;
        }
        at = frame.end();
      }
    }
    return at;
  }

  size_t combined() const { return combined_; }
  void clear() {
    std::fill_n(slots_, count_, Slot{});
    held_ = combined_ = 0;
  }

 private:
  static constexpr size_t kBatch = 128;
  static constexpr size_t kFirstSlots = 1 << 15;
  static constexpr size_t kGrowth = 4;

  struct Slot {
    uint32_t offset, tag;  // a zero tag marks a free slot
  };

  static View identity(const Frame& frame) {
    return {frame.bytes, frame.size - sizeof(NarrowTally)};
  }

  static uint32_t tag_of(uint64_t hash) { return static_cast<uint32_t>(hash) | 1; }

  // The frames lie end to end from the start of the buffer, so a walk finds them all again.
  void grow() {
    count_ = std::min(most_slots_, count_ * kGrowth);
    std::fill_n(slots_, count_, Slot{});
    const char* at = frames_;
    for (size_t i = 0; i < held_; ++i) {
      const Frame frame(at);
      const uint64_t hash = hash_bytes(identity(frame), seed_);
      *find(frame, home(hash), tag_of(hash)) = {static_cast<uint32_t>(at - frames_), tag_of(hash)};
      at = frame.end();
    }
  }

  Slot* home(uint64_t hash) const { return slots_ + ((hash >> 32) * count_ >> 32); }

  Slot* find(const Frame& frame, Slot* slot, uint32_t tag) const {
    const View wanted = identity(frame);
    for (; slot->tag; slot = slot + 1 == slots_ + count_ ? slots_ : slot + 1) {
      if (slot->tag != tag) continue;
      const Frame held(frames_ + slot->offset);
      if (held.size == frame.size && held.key_size == frame.key_size &&
          common_prefix(identity(held), wanted) == wanted.size()) {
        break;
      }
    }
    return slot;
  }

  bool absorb(const Frame& held, const Frame& frame) {
    auto* tally = reinterpret_cast<NarrowTally*>(const_cast<char*>(held.end())) - 1;
    return tally->absorb(operation_, reinterpret_cast<const NarrowTally*>(frame.end())[-1]);
  }

  Operation operation_;
  char* frames_;
  Slot* slots_;
  size_t most_slots_;
  size_t count_;  // of the slots in use
  uint64_t seed_;
  size_t held_ = 0;  // frames in the buffer
  size_t combined_ = 0;
};

}  // namespace streamsort
