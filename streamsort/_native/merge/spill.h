// Writes a sorted buffer to a file in one call, so that a spill needs the GIL only at its ends.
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

}  // namespace streamsort
