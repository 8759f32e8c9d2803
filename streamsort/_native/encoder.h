// Records to frames. Every option about order ends here: later stages only compare bytes.
//
// A frame's key is, of those that apply: partition, group, rank, key fields, last resort.
// A group ends at the key's first zero byte.
#pragma once

#include "block.h"
#include "partitioner.h"

namespace streamsort {

enum class Rank { none, largest, smallest };

// What records must share to be in one group.
struct Grouping {
  enum class By { nothing, order_fields, key_fields, whole_key };

  By by = By::nothing;
  size_t count = 0;
};

class Encoder {
 public:
  // What one thread needs to encode a record.
  struct Scratch {
    Bytes head, group, fields, text;
    Tally number;
  };

  std::shared_ptr<Format> format;
  Order order;
  std::optional<Partitioner> partitioner;
  std::optional<Grouping> grouping;
  Rank rank = Rank::none;
  // If set, a frame's data is the record's key and a tally, and not the record.
  std::optional<Operation> operation;

  // Encodes the records that start the padded `chunk` into a block of about `block_size`, and also
  // returns the bytes used. A record larger than that gets a block to itself.
  std::pair<Block, size_t> encode(View chunk, size_t block_size) const;
  void add(const Record& record, Scratch& scratch, Block& block) const;

 private:
  bool read_tally(const Record& record, Tally& tally) const;
  void append_group(View key, Scratch& scratch) const;
};

inline View group_of(View key) { return key.substr(0, key.find('\0')); }

}  // namespace streamsort
