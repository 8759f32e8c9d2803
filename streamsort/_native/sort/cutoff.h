// Drops records before the sort, if `limit` earlier ones of their group already beat them.
//
// It is only a shortcut: it keeps the best keys of as many groups as its memory allows, and lets
// all other records pass. FirstOfEach, after the sort, makes the real choice.
#pragma once

#include <string>
#include <unordered_map>

#include "base/block.h"

namespace streamsort {

class Cutoff {
 public:
  Cutoff(uint64_t limit, size_t memory)
      : limit_(limit), memory_left_(static_cast<int64_t>(memory)) {}

  Block filter(const Block& block);

 private:
  using Heap = std::vector<std::string>;  // a group's best keys, with the worst at the front

  bool admit(View key);

  uint64_t limit_;
  int64_t memory_left_;
  std::unordered_map<std::string, Heap> heaps_;
  std::string group_;     // the latest
  Heap* heap_ = nullptr;  // of `group_`, if it has one
};

}  // namespace streamsort
