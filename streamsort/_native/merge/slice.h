// A slice: a part of a merge that can be done on its own, on any thread. Slices that are merged
// one by one and written in order give the whole merge. Equal keys come in the order of their runs.
#pragma once

#include "base/block.h"

namespace streamsort {

// Some frames of a block, at least one. It keeps the block alive.
struct Span {
  SharedBlock block;
  const char* begin;
  const char* end;
};

struct Slice {
  // For each run that has any, its frames in order.
  std::vector<std::vector<Span>> runs;
  bool ends_key = false;  // so no later slice has a key that this one has

  std::vector<SharedBlock> merge(size_t block_size) const;
  // Merges straight to the bytes that are written, and also counts the records.
  std::pair<std::vector<Piece>, size_t> render(size_t block_size) const;
};

}  // namespace streamsort
