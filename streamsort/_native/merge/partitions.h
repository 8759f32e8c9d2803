// Cuts a sorted block where its partition changes. Its keys must start with a partition.
#pragma once

#include "base/block.h"
#include "keys/layout.h"

namespace streamsort {

inline std::vector<std::pair<uint32_t, Block>> split_partitions(const Block& block) {
  std::vector<std::pair<uint32_t, Block>> parts;
  if (block.empty()) return parts;
  const uint32_t last = partition_of(block.last().key());
  block.for_each([&](const Frame& frame) {
    const uint32_t partition = partition_of(frame.key());
    if (parts.empty() || parts.back().first != partition) {
      // Only the size of the last part is known ahead, and often it is the only part.
      const size_t rest = end_of(block.view()) - frame.start;
      parts.emplace_back(partition, Block(partition == last ? rest : 0));
    }
    parts.back().second.add(frame, frame.copies);
  });
  return parts;
}

}  // namespace streamsort
