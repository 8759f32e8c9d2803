// Runs an aggregate over a stream of totals in which equal keys are neighbours.
//
// The latest key stays open, since it may go on in the next block. A BadRecord from here means
// that a result cannot be written, and its text is the key.
#pragma once

#include "sort/encoder.h"

namespace streamsort {

class Fold {
 public:
  // Without `results`, the output is one frame of totals for each key. With it, the output is
  // records, encoded by it; `partial` ones can be read back and combined again without loss.
  Fold(const Aggregate& aggregate, std::optional<Encoder> results, bool partial, size_t block_size);

  std::vector<Block> feed(const Block& block);
  std::vector<Block> finish();
  // After a BadRecord: the results for the keys before the one at fault.
  std::vector<Block> salvage() { return out_.take_all(); }

 private:
  PaddedView sort_key() const { return frame_.view().first(key_size_); }
  PaddedView record_key() const { return frame_.view().after(data_start_); }
  void hold(const Frame& frame, View key);
  void close_key();

  void add_results();
  void add_number(const Tally& number);
  void add_record();

  std::optional<Encoder> encoder_;
  std::optional<Encoder::Scratch> scratch_;
  bool is_partial_;
  BlockList out_;

  bool open_ = false;
  Bytes frame_;  // the contents of the open key's frame, without its totals
  size_t key_size_ = 0;
  size_t data_start_ = 0;
  RecordTotals totals_;
  Bytes value_;
  Bytes record_;
};

}  // namespace streamsort
