// Watches a stream that is supposed to be sorted already, for -c and -m. A descent is a frame
// whose key is less than one before it. One Ascent either finds descents or glues them.
#pragma once

#include <optional>

#include "merge/kept_key.h"

namespace streamsort {

class Ascent {
 public:
  // The index of the first frame that is less than the one before, or, if `strict`, equal.
  std::optional<size_t> find_descent(const SharedBlock& block, bool strict);
  // Takes the block if `glue_descents` would leave it as it is, which saves that copy.
  bool passes(const SharedBlock& block);
  // Makes the stream sorted by giving each descent the largest key so far. A merge then writes it
  // right after that key's frame, as a merge of the unsorted stream would.
  Block glue_descents(const SharedBlock& block);
  // The descents that are still held back when the stream ends.
  Block finish();

 private:
  std::optional<size_t> first_descent(const Block& block, bool strict) const;
  void remember(PaddedView key, const SharedBlock& block);
  void flush_descents(PaddedView key, Block& out);

  std::optional<KeptKey> largest_;
  Bytes descents_;  // their records, end to end
};

}  // namespace streamsort
