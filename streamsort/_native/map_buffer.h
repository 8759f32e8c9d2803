// The map buffer: frames, their entries and a sort's scratch space, in one fixed region.
//
//   plain:            | frames -> ... | scratch | <- entries |
//   with a combiner:  | frames -> ... <- entries | hash table, later scratch |
#pragma once

#include "entries.h"
#include "tally_table.h"

namespace streamsort {

enum class Algorithm { radix, mergesort, quicksort, hybrid, heapsort, stl };

class MapBuffer {
 public:
  static constexpr size_t kMaxCapacity = size_t{1} << 31;  // offsets are 32 bits

  // With an operation, frames hold tallies, and those of one key are combined as they arrive.
  MapBuffer(size_t capacity, std::optional<Operation> operation);

  // Takes frames from byte `start` of the block on, while they fit. Returns where it stopped.
  size_t add(const Block& block, size_t start);
  void clear();
  size_t size() const { return size_; }

  // Once, after the last frame is added.
  void sort(Algorithm algorithm);
  // The sorted frames from entry `start` on, in a block of about `block_size`, and the next entry.
  std::pair<Block, size_t> gather(size_t start, size_t block_size) const;
  // Gives back the memory that a sorted buffer has no use for, and returns what is left.
  size_t shrink();
  size_t largest_frame() const { return largest_; }

  // In place of `sort`: the frames' offsets, to be permuted outside the core and then adopted.
  View lend_offsets();
  // Throws std::invalid_argument unless the offsets are all there, once, and their keys ascend.
  void adopt_offsets();
  View frames() const { return {memory_.data(), used_}; }
  // Throws std::invalid_argument unless a frame could be there.
  View key_at(size_t offset) const;

 private:
  Entries entries() const;
  Entries entries_by_arrival();
  std::optional<uint32_t> append(const Frame& frame);
  bool make_room_for_large(size_t size);

  size_t capacity_;
  Mapping memory_;
  size_t table_size_;
  Entry* top_;
  std::optional<TallyTable> table_;
  size_t used_ = 0, size_ = 0, largest_ = 0, reserved_ = 0;
  View shared_;              // the start of every key so far
  size_t stale_digits_ = 0;  // entries made while that was longer
  int fills_without_table_ = 0;
};

}  // namespace streamsort
