// Stages that take blocks in order and remember a little between them.
#pragma once

#include <optional>
#include <unordered_map>

#include "block.h"

namespace streamsort {

// Keeps the first records of each group; or, if keys hold no group, of each key.
class FirstOfEach {
 public:
  FirstOfEach(uint64_t limit, bool by_group) : limit_(limit), by_group_(by_group) {}
  Block filter(const Block& block);

 private:
  uint64_t limit_;
  bool by_group_;
  Bytes group_;
  uint64_t taken_ = 0;
};

// Drops unsorted records that `limit` earlier ones of their group already beat. It keeps a
// bounded heap for as many groups as its memory allows, and lets the others pass.
class Cutoff {
 public:
  Cutoff(uint64_t limit, size_t memory) : limit_(limit), memory_(static_cast<int64_t>(memory)) {}
  Block filter(const Block& block);

 private:
  using Heap = std::vector<std::string>;
  bool admit(View key);

  uint64_t limit_;
  int64_t memory_;
  std::unordered_map<std::string, Heap> heaps_;
  std::string group_;
  Heap* heap_ = nullptr;  // of `group_`
};

// Watches a stream that is supposed to be sorted already.
class Ascent {
 public:
  // The index of the first frame that is less than the one before, or, if `strict`, equal.
  std::optional<size_t> find_descent(const Block& block, bool strict);
  // Makes the stream sorted by joining each frame that descends to the one before. A merge then
  // writes it right after that one, as a merge of the unsorted stream would.
  Block glue_descents(const Block& block);
  // The descents that are still held back when the stream ends.
  Block finish();

 private:
  void remember(View key);

  std::optional<Bytes> largest_;
  Bytes descents_;
};

// The stretches of a sorted block that belong to one partition.
std::vector<std::pair<uint32_t, Block>> split_partitions(const Block& block);

}  // namespace streamsort
