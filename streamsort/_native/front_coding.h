// A block with the bytes that each frame shares with the one before left out. Sorted neighbours
// often share most of their keys, and writing a spill costs more than dropping those bytes.
//
//   for each frame:  its header, u8 bytes shared before data_start, u8 bytes shared from there,
//                    then the rest of each of those two parts
#pragma once

#include <optional>

#include "block.h"

namespace streamsort {

// Empty unless the result would be much smaller than the block.
std::optional<Bytes> front_code(const Block& block);
// `size` is the block's. Throws std::invalid_argument unless `coded` is well formed.
Block front_decode(const Bytes& coded, size_t size);

}  // namespace streamsort
