// A block with the bytes that each frame shares with the one before left out. Sorted neighbours
// often share most of their keys, and writing a spill costs more than dropping those bytes.
//
//   for each frame:  its header, u8 bytes shared in its head, u8 bytes shared in its data,
//                    then the rest of its head and the rest of its data
#pragma once

#include <optional>

#include "base/block.h"

namespace streamsort {

// Empty unless the result would be much smaller than the block.
std::optional<Bytes> front_code(const Block& block);
// `size` is the block's. Throws std::invalid_argument unless `coded` is well formed.
Block front_decode(const Bytes& coded, size_t size);

}  // namespace streamsort
