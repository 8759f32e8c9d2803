// A proxy: a small frame that is sorted in place of a long line, which stays in its file.
//
// Its key is the start of the line's key, and its data is the line's Location. Once the proxies are
// in order their lines are fetched, and those whose proxies tie are ordered by their whole keys.
#pragma once

#include "files/joined_files.h"
#include "sort/encoder.h"

namespace streamsort {

constexpr size_t kProxyKeySize = 128;

struct Location {
  uint64_t offset;
  uint64_t size;
  uint64_t checksum;  // so that a line which has changed since is an error
};

// As Encoder::encode, for lines that start at `offset` in their files.
std::pair<Block, size_t> encode_proxies(const Encoder& encoder, PaddedView text, uint64_t offset,
                                        size_t block_size);

// Lines that are neighbours in the output, and that one thread fetches.
struct Batch {
  // The lines as they are written, and how many. With `unique`, only the first of each key.
  std::pair<Bytes, size_t> fetch(const JoinedFiles& files, const Encoder& encoder,
                                 bool unique) const;

  std::vector<Location> lines;
  std::vector<size_t> tie_sizes;  // in lines, and most are 1
  size_t bytes = 0;
  // A tie that is too large for one batch has several to itself, which share a number other than 0.
  // Their lines are fetched in arrival order, and are still to be sorted.
  size_t large_tie = 0;
};

// Cuts sorted proxies into batches.
class Batcher {
 public:
  // With `unique`, proxies tie even if they hold their whole keys.
  Batcher(size_t batch_size, size_t largest_tie, bool unique)
      : batch_size_(batch_size), largest_tie_(largest_tie), unique_(unique) {}

  std::vector<Batch> feed(const Block& block);
  std::vector<Batch> finish();

 private:
  void add(const Frame& proxy);
  void end_tie();
  void hand_on_batch();
  void hand_on_part_of_tie();

  size_t batch_size_;
  size_t largest_tie_;
  bool unique_;

  std::vector<Batch> ready_;
  Batch batch_;
  Batch tie_;  // the latest, which is not yet in the batch
  Bytes key_of_tie_;
  size_t large_ties_ = 0;
};

}  // namespace streamsort
