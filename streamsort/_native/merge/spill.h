// Writes a sorted buffer to a file in one call, and reads a run back in one call for each block.
// pipeline/spills.py describes the format, and writes any other run a block at a time.
#pragma once

#include "sort/map_buffer.h"

namespace streamsort {

struct SpillHeader {
  uint64_t checksum;
  uint32_t stored_size;
  uint32_t size;
};

// `offset` is that of the header in its file.
uint64_t checksum_of_spilled(View stored, uint64_t size, uint64_t offset);

struct Spilled {
  size_t bytes = 0;
  size_t largest_block = 0;
  size_t records = 0;
};

// The file's position is `offset`. Throws std::system_error if it cannot be written.
Spilled spill(const MapBuffer& buffer, size_t block_size, int descriptor, uint64_t offset);

// Throws std::system_error if the file cannot be read, and std::invalid_argument if it is damaged.
class SpillReader {
 public:
  SpillReader(uint64_t start, uint64_t end, size_t largest_block)
      : offset_(start), end_(end), largest_block_(largest_block) {}

  // Where the next block's header is.
  uint64_t offset() const { return offset_; }
  // The next block as it was stored, and its true size.
  std::pair<Bytes, size_t> read_stored(int descriptor);
  // The same, if it was stored with no codec.
  Block read(int descriptor);

 private:
  uint64_t offset_;
  uint64_t end_;
  size_t largest_block_;
  std::optional<SpillHeader> header_;  // which is read with the block before
};

}  // namespace streamsort
