// The built-in combiners, over a stream of tallies in which equal keys are neighbours.
#pragma once

#include "encoder.h"

namespace streamsort {

class Fold {
 public:
  // Without `results`, the output is one tally a key. With it, the output is records, encoded
  // by it; `partial` ones can be read back and combined again without loss.
  Fold(Operation operation, std::optional<Encoder> results, bool partial, size_t block_size)
      : operation_(operation), results_(std::move(results)), partial_(partial), out_(block_size) {}

  std::vector<Block> feed(const Block& block);
  std::vector<Block> finish();
  // After a BadRecord: the results for the keys before the one at fault.
  std::vector<Block> salvage() { return out_.take(); }

 private:
  void emit();
  void emit_result();
  void emit_record();
  Tally mean() const;

  Operation operation_;
  std::optional<Encoder> results_;
  bool partial_;
  BlockList out_;

  bool open_ = false;
  Bytes frame_;  // the open key's frame, without its tally
  size_t key_size_ = 0, data_start_ = 0;
  Tally total_, next_;
  Bytes value_, record_;
  Encoder::Scratch scratch_;
};

}  // namespace streamsort
