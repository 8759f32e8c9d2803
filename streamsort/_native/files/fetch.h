// Fetching the lines of sorted proxies from their files, a batch on each thread.
//
// A tie is all the neighbouring proxies with one key, where that does not settle their order. Most
// are of one line. The lines of a larger one are sorted by their whole keys once they are fetched.
#pragma once

#include "files/joined_files.h"
#include "files/proxies.h"

namespace streamsort {

// Lines that are neighbours in the output.
struct LineBatch {
  // The lines as they are written, and how many. With `unique`, only the first of each key.
  std::pair<Bytes, size_t> fetch(const JoinedFiles& files, const Encoder& encoder,
                                 bool unique) const;

  std::vector<Location> lines;
  size_t weight = 0;              // their bytes, and what it takes to keep track of each
  std::vector<size_t> tie_sizes;  // in lines
  // A tie that is too large for one batch has several to itself, which share a number. Their lines
  // are fetched in arrival order, and are still to be sorted.
  std::optional<size_t> tie_number;
};

// Cuts sorted proxies into batches.
class Batcher {
 public:
  // With `unique`, proxies tie even if they hold their whole keys.
  Batcher(size_t batch_size, size_t largest_tie, bool unique)
      : batch_size_(batch_size), largest_tie_(largest_tie), unique_(unique) {}

  std::vector<LineBatch> feed(const Block& block);
  std::vector<LineBatch> finish();

 private:
  void add(const Frame& proxy);
  void end_tie();
  void hand_on_batch();
  void hand_on_part_of_tie();

  size_t batch_size_;
  size_t largest_tie_;
  bool unique_;

  std::vector<LineBatch> ready_;
  LineBatch batch_;
  LineBatch tie_;  // the latest, which either joins that batch or is handed on by itself
  Bytes key_of_tie_;
  size_t large_ties_ = 0;
};

}  // namespace streamsort
