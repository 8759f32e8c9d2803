// Hadoop's choice of a reducer for a key.
#pragma once

#include "order.h"

namespace streamsort {

struct Partitioner {
  enum class Hash {
    bytes,    // HashPartitioner on Text and BytesWritable
    int32,    // HashPartitioner on IntWritable
    fields,   // KeyFieldBasedPartitioner
    string,   // KeyFieldBasedPartitioner without options
    msgpack,  // of the key's value, so that all its spellings meet
    last,     // always the last partition: a combiner's output stays where its input was
  };

  uint32_t count = 1;
  Hash hash = Hash::bytes;
  Order fields;

  // The key must be padded.
  uint32_t partition(View key) const;
};

// A partition leads the key, in base 255 and with no zero byte, since one ends a group.
constexpr size_t kPartitionSize = 3;

inline void append_partition(uint32_t partition, Bytes& out) {
  for (const uint32_t unit : {255 * 255, 255, 1}) out.push(partition / unit % 255 + 1);
}

inline uint32_t read_partition(View key) {
  uint32_t partition = 0;
  for (const uint8_t byte : key.substr(0, kPartitionSize)) partition = partition * 255 + byte - 1;
  return partition;
}

}  // namespace streamsort
