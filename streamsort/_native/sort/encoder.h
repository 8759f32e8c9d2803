// The encoder turns records into frames. Every option about order ends here, folded into a key
// with the parts that keys/layout.h lists, so that later stages only compare bytes.
//
// An encoder does not change once it is made, so threads share it.
#pragma once

#include <memory>

#include "base/block.h"
#include "combine/record_totals.h"
#include "formats/format.h"
#include "keys/partitioner.h"

namespace streamsort {

// Which values come first within a group.
enum class Rank { none, largest, smallest };

// What records must share to be in one group.
struct Grouping {
  enum class By {
    nothing,       // all records are one group
    order_fields,  // the first `count` key fields of the order
    key_fields,    // the first `count` fields of the key, as the format cuts them
    whole_key,
  };

  By by = By::nothing;
  size_t count = 0;
};

struct Encoder {
  // What one thread needs to encode a record.
  struct Scratch {
    explicit Scratch(const Encoder& encoder) {
      if (encoder.aggregate) totals.emplace(*encoder.aggregate);
    }

    Bytes head;
    Bytes group;
    Bytes fields;
    Bytes text;
    Bytes unquoted;
    Bytes line;
    Tally number;
    std::optional<RecordTotals> totals;
  };

  std::shared_ptr<Format> format;
  Order order = {};
  std::optional<Partitioner> partitioner = {};
  std::optional<Grouping> grouping = {};
  Rank rank = Rank::none;
  // If set, a frame's data is the record's key and its totals, and not the record. So the order
  // must not look past the key.
  const Aggregate* aggregate = nullptr;
  bool skips_empty_rows = false;

  // Encodes the records that start `chunk` into a block of about `block_size`, and also returns
  // the bytes used. A record larger than that gets a block to itself.
  std::pair<Block, size_t> encode(PaddedView chunk, size_t block_size) const;
  // Encodes one record, which lies in `chunk`.
  void add(const Record& record, PaddedView chunk, Scratch& scratch, Block& block) const;

 private:
  bool ends_with_line(PlainLines lines) const;
  size_t encode_lines(PaddedView chunk, PlainLines lines, size_t block_size, Scratch& scratch,
                      Block& block) const;
  Key key_of(const Record& record, PaddedView written, Bytes& scratch) const;
  void append_group(const Record& record, PaddedView written, Key key, Scratch& scratch) const;
  void append_unquoted_last_resort(const Key& key, PaddedView rest, Scratch& scratch) const;
  bool append_rank(const Record& record, Scratch& scratch) const;
};

}  // namespace streamsort
