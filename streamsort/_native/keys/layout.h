// The parts of a frame's key, for the stages that need one part alone.
//
// A key is, of those that apply: partition, group, rank, key fields, last resort. The partition
// and the group hold no zero byte, and a zero byte follows them.
#pragma once

#include "base/memory.h"

namespace streamsort {

// A partition is three digits in base 255, each plus one.
constexpr size_t kPartitionSize = 3;
constexpr uint32_t kPartitionBase = 255;

inline void append_partition(uint32_t partition, Bytes& out) {
  for (const uint32_t unit : {kPartitionBase * kPartitionBase, kPartitionBase, 1u}) {
    out.push(partition / unit % kPartitionBase + 1);
  }
}

inline uint32_t partition_of(View key) {
  uint32_t partition = 0;
  for (const uint8_t byte : key.substr(0, kPartitionSize)) {
    partition = partition * kPartitionBase + byte - 1;
  }
  return partition;
}

// The partition and the group together.
inline View group_of(View key) { return key.substr(0, key.find('\0')); }

}  // namespace streamsort
