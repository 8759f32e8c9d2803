// The shortcut for a right side that fits in memory. Its frames lie end to end in the order of
// their arrival, and an open hash table finds the first of each key.
//
// One thread adds the frames and indexes them. Then any number may probe.
#pragma once

#include "join/pairing.h"

namespace streamsort {

class RightTable {
 public:
  // It takes no more memory than `capacity`.
  RightTable(const Pairing& pairing, size_t capacity);

  // Each is false if there is no room, and then the frames that it holds are as they were.
  bool add(const Block& block);
  bool index();

  size_t memory() const;
  bool has_repeats() const { return !repeats_.empty(); }
  // Frames from an offset on, in a block of about `size`, and the offset of the next.
  std::pair<Block, size_t> frames_from(size_t offset, size_t size) const;
  size_t frame_bytes() const { return frame_bytes_; }

  // These two are for when all probes are done. The first gives joined rows, as above.
  std::pair<Block, size_t> unmatched_from(size_t offset, size_t size) const;
  size_t count_unmatched() const;

 private:
  friend class Probe;

  // Zero if it is empty. Otherwise it has part of the key's hash, these flags, and an offset.
  using Slot = uint64_t;
  static constexpr Slot kOffset = UINT32_MAX;
  static constexpr Slot kIsMatched = kOffset + 1, kHasRepeats = 2 * kIsMatched;
  static constexpr Slot kIsTaken = 4 * kIsMatched, kHash = ~(2 * kIsTaken - 1);

  // The offset of a key's first frame, and of a later one.
  using Repeat = std::pair<uint32_t, uint32_t>;

  struct Lookup {
    const char* frame;
    uint64_t hash;
    Slot* slot;  // where the search has got to
  };

  struct Partners {
    size_t size() const { return first ? 1 + repeats.size() : 0; }
    const char* operator[](size_t i) const { return i == 0 ? first : base + repeats[i - 1].second; }

    const char* base = nullptr;
    const char* first = nullptr;
    std::span<const Repeat> repeats = {};
  };

  uint64_t hash_of(PaddedView key) const { return hash_bytes(key, seed_); }
  Lookup lookup_of(const Frame& frame) const {
    const uint64_t hash = hash_of(frame.key());
    return {frame.start, hash, home_of(hash)};
  }
  Slot* slots() const { return reinterpret_cast<Slot*>(slots_->data()); }
  Slot* home_of(uint64_t hash) const { return slots() + ((hash & UINT32_MAX) * slot_count_ >> 32); }
  const char* frame_of(Slot slot) const { return frames_.data() + (slot & kOffset); }
  // From `at` on, the first slot that is empty or has the hash.
  Slot* likely(Slot* at, uint64_t hash) const;
  // From `at` on, the key's slot, or else the empty one that it would take.
  Slot* find(Slot* at, uint64_t hash, PaddedView key) const;
  Partners partners_of(Slot slot) const;
  bool is_matched(PaddedView key) const;

  const Pairing& pairing_;
  size_t capacity_;
  uint64_t seed_;
  Mapping frames_;
  size_t frame_bytes_ = 0;
  size_t row_count_ = 0;
  std::optional<Mapping> slots_;
  size_t slot_count_ = 0;
  std::vector<Repeat> repeats_;     // in order
  std::vector<uint32_t> left_out_;  // for each row that does not matter, its key's first frame
};

// Joins a block of the left side.
class Probe {
 public:
  Probe(const RightTable& table, SharedBlock block) : table_(table), block_(std::move(block)) {}

  // A block of about `size`, until there is no more.
  std::optional<Block> next(size_t size);

  Unmatched unmatched;  // only on the left

 private:
  const RightTable& table_;
  SharedBlock block_;
  std::vector<RightTable::Lookup> lookups_;  // one for each frame
  size_t done_ = 0;
  size_t next_partner_ = 0;
};

}  // namespace streamsort
