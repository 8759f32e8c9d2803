// The map buffer: frames, their entries and a sort's scratch space, in one fixed region.
//
//   | frames -> ...... | scratch | <- entries |
//
// With a combiner, a hash table lies between the frames and the entries while records arrive.
// The sort then takes that space as scratch.
#pragma once

#include "entries.h"
#include "tally.h"

namespace streamsort {

enum class Algorithm { radix, mergesort, quicksort, hybrid, heapsort, stl };

class MapBuffer {
 public:
  static constexpr size_t kMaxCapacity = size_t{1} << 31;

  // With an operation, frames hold tallies, and those of one key are combined as they arrive.
  MapBuffer(size_t capacity, std::optional<Operation> operation);

  // Takes frames from byte `start` of the block on, while they fit. Returns where it stopped.
  size_t add(const Block& block, size_t start);
  void clear();
  size_t size() const { return size_; }
  // The memory that a sorted buffer needs.
  size_t footprint() const { return used_ + size_ * sizeof(Entry); }

  void sort(Algorithm algorithm);
  // Gives back all but the footprint.
  void shrink();
  // The sorted frames from entry `start` on, in a block of about `block_size`, and the next entry.
  std::pair<Block, size_t> gather(size_t start, size_t block_size) const;

  // For sorts outside the core: the frames' offsets, to be permuted and then adopted.
  uint32_t* lend_offsets();
  // Throws std::invalid_argument unless the offsets are all there, once, and their keys ascend.
  void adopt_offsets();
  View frames() const { return {memory_.data(), used_}; }
  // Throws std::invalid_argument unless a key could be there.
  View key_at(size_t offset) const;

 private:
  struct Slot {
    uint32_t offset_plus_one, hash;
  };

  Entry* top() const { return reinterpret_cast<Entry*>(memory_.data() + capacity_); }
  Entries entries() const { return {memory_.data(), top() - size_, top(), top() - 2 * size_}; }
  Slot* table() const;
  bool append(const Frame& frame);
  const char* add_all(const char* at, const char* end);
  const char* combine_all(const char* at, const char* end);
  bool combine(const Frame& frame, uint64_t hash);
  void resize_table(size_t slots);

  size_t capacity_;
  Mapping memory_;
  std::optional<Operation> operation_;
  uint64_t seed_ = 0;
  size_t used_ = 0, size_ = 0, largest_ = 0;
  size_t slots_ = 0, combined_ = 0;
  bool hashing_ = false;
};

}  // namespace streamsort
