// Hadoop's choice of a reducer for a key. Each hash gives what its Java class gives, bit for bit.
#pragma once

#include "keys/order.h"

namespace streamsort {

struct Partitioner;

// Java's hashCode for a key. A binary format may define its own.
struct Hash {
  uint32_t (*of)(PaddedView key, const Partitioner& partitioner);
};

extern const Hash kBytesHash;   // HashPartitioner on Text and BytesWritable
extern const Hash kFieldsHash;  // KeyFieldBasedPartitioner
extern const Hash kStringHash;  // KeyFieldBasedPartitioner without options
extern const Hash kLastHash;    // always the last partition, where a combiner's input was

struct Partitioner {
  uint32_t count = 1;
  Hash hash = kBytesHash;
  Order fields = {};  // for kFieldsHash

  uint32_t partition(PaddedView key) const { return (hash.of(key, *this) & INT32_MAX) % count; }
};

}  // namespace streamsort
