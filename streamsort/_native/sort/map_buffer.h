// The map buffer: frames, their entries and a sort's scratch space, in one fixed region.
//
//   plain:              | frames -> ... | scratch | <- entries |
//   with an absorber:   | frames -> ... <- entries | hash table, later scratch |
//
// It is filled, sorted once, gathered into blocks, and cleared for the next fill. One thread at a
// time uses it. Equal keys come out in arrival order, whatever the algorithm.
#pragma once

#include <memory>

#include "base/block.h"
#include "combine/tally_table.h"
#include "sort/algorithm.h"

namespace streamsort {

class MapBuffer {
 public:
  static constexpr size_t kMaxCapacity = size_t{1} << 31;        // offsets are 32 bits
  static constexpr size_t kRoomBesideFrame = 2 * sizeof(Entry);  // its entry, and scratch

  // With an absorber, the frames of one key are combined as they arrive.
  MapBuffer(size_t capacity, std::shared_ptr<const Absorber> absorber);

  // Takes frames from byte `start` of the block on, while they fit. Returns where it stopped.
  size_t add(const Block& block, size_t start);
  void clear();
  size_t size() const { return size_; }
  size_t largest_frame() const { return largest_frame_; }

  void sort(const Algorithm& algorithm);
  // The sorted frames from entry `start` on, in a block of about `block_size`, and the next entry.
  std::pair<Block, size_t> gather(size_t start, size_t block_size) const;
  // Gives back the memory that a sorted buffer has no use for, and returns what is left.
  size_t shrink();

  // In place of `sort`: the frames' offsets, to be permuted outside the core and then adopted.
  View lend_offsets();
  // Throws std::invalid_argument unless the offsets are all there, once, and their keys ascend.
  void adopt_offsets();
  View frames() const { return {memory_.data(), frame_bytes_}; }
  // Throws std::invalid_argument unless a frame could be there.
  View key_at(size_t offset) const;

 private:
  Entries entries() const;
  Entries prepare_for_sort();
  // The frame's offset, or nothing if it does not fit.
  std::optional<uint32_t> append(const Frame& frame);
  bool make_room_for_large(size_t size);
  void lay_out(size_t frame_size);

  size_t capacity_;
  Mapping memory_;
  size_t table_bytes_ = 0;
  Entry* entries_end_ = nullptr;
  std::shared_ptr<const Absorber> absorber_;
  std::optional<TallyTable> table_;
  int fills_without_table_ = 0;

  size_t size_ = 0;  // in frames
  size_t frame_bytes_ = 0;
  size_t largest_frame_ = 0;
  size_t reserved_bytes_ = 0;    // left untouched, to make up for the copies of a large frame
  size_t most_frame_bytes_ = 0;  // of any earlier fill, whose pages are still there
  size_t most_entries_ = 0;
  PaddedView shared_;        // the start of every key so far
  size_t stale_digits_ = 0;  // entries made while that was longer
};

}  // namespace streamsort
