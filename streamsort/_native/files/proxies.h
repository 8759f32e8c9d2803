// A proxy: a small frame that is sorted in place of a long line, which stays in its file.
//
// Its key is the start of the line's key, and its data is the line's Location. Once the proxies are
// in order, files/fetch.h reads their lines again.
#pragma once

#include "sort/encoder.h"
#include "sort/map_buffer.h"

namespace streamsort {

// Enough to tell most lines apart, and little enough that proxies take under a fifth of their room.
constexpr size_t kProxyKeySize = 128;

struct Location {
  uint64_t offset;
  uint64_t size;
  uint64_t checksum;  // so that a line which has changed since is an error
};

constexpr size_t kRoomForProxy =
    Frame::kShortHeader + kProxyKeySize + sizeof(Location) + MapBuffer::kRoomBesideFrame;

// As Encoder::encode, for lines that start at `offset` in their files.
std::pair<Block, size_t> encode_proxies(const Encoder& encoder, PaddedView text, uint64_t offset,
                                        size_t block_size);

}  // namespace streamsort
