// Cuts a k-way merge into slices, which threads can merge independently.
//
// The merger holds a block or so of each run. Everything up to the smallest of their last keys
// is already in memory, and that is a slice. One thread at a time uses a merger.
#pragma once

#include <deque>
#include <optional>

#include "merge/slice.h"

namespace streamsort {

class Merger {
 public:
  explicit Merger(size_t runs) : runs_(runs), wanted_(find_wanted()) {}

  // The run whose next block is needed first. Empty when all have ended.
  std::optional<size_t> wanted() const { return wanted_; }
  // A null block ends the run.
  void feed(size_t run, SharedBlock block);
  // Takes all that can be merged with what has been fed, but for a key that may go on, unless that
  // key fills a block.
  Slice cut();

 private:
  struct Run {
    std::deque<Span> spans;  // fed, and not yet in a slice
    SharedBlock newest;
    bool ended = false;
  };

  std::optional<size_t> find_wanted() const;

  std::vector<Run> runs_;
  std::optional<size_t> wanted_;
};

}  // namespace streamsort
