// The k-way merge, cut into slices that threads can merge independently.
//
// The merger holds a block or so of each run. Everything up to the smallest of their last keys
// is already in memory, and that is a slice. Equal keys come in the order of their runs.
#pragma once

#include <deque>
#include <optional>

#include "block.h"

namespace streamsort {

class Slice {
 public:
  struct Span {
    std::shared_ptr<const Block> block;
    const char *begin, *end;
  };

  // For each run that has any, its frames in order.
  std::vector<std::vector<Span>> runs;

  std::vector<Block> merge(size_t block_size) const;
  // Merges straight to the bytes that are written, and also counts the records.
  std::pair<std::vector<Bytes>, size_t> render(size_t block_size) const;
};

class Merger {
 public:
  explicit Merger(size_t runs) : runs_(runs) {}

  // The run whose next block is needed first. Empty when all have ended.
  std::optional<size_t> wanted() const;
  // A null block ends the run.
  void feed(size_t run, std::shared_ptr<const Block> block);
  // Takes all that can be merged with what has been fed.
  Slice cut();

 private:
  struct Run {
    std::deque<Slice::Span> spans;
    std::shared_ptr<const Block> newest;
    bool ended = false;
  };

  std::vector<Run> runs_;
};

}  // namespace streamsort
