// The plain join, of both sides sorted together. In that stream a key's right rows come before its
// left ones. So any thread can join a block by itself, if it is given what earlier blocks held of
// the key with which it may start.
#pragma once

#include "join/pairing.h"

namespace streamsort {

// Of the latest key: the right rows that matter, and then its first left row if that has come.
struct OpenKey {
  // The same, once the block has passed.
  static std::shared_ptr<OpenKey> after(const std::shared_ptr<OpenKey>& open, const Block& block,
                                        const Pairing& pairing);

  bool has_left() const { return !rows.empty() && !SideRow(rows.last().start).is_right(); }
  // The frames at the front of the block that have this key and are of that side, and the rest.
  std::pair<Block, Block> take_from(const Block& block, bool is_right) const;

  Block rows{0};
  size_t left_out = 0;  // right rows that do not matter
};

class MergeJoin {
 public:
  // With no block, the stream has ended.
  MergeJoin(const Pairing& pairing, std::shared_ptr<const OpenKey> open, SharedBlock block);

  // A block of about `size`, until there is no more.
  std::optional<Block> next(size_t size);

  Unmatched unmatched;

 private:
  void note(const Frame& frame);
  void close_key(Block& out);

  const Pairing& pairing_;
  std::shared_ptr<const OpenKey> open_;
  SharedBlock block_;
  PaddedView rest_;  // of the block

  // Of the key at hand.
  PaddedView key_;
  std::vector<const char*> partners_;
  size_t left_out_;
  const char* first_left_ = nullptr;
  size_t next_partner_ = 0;
};

}  // namespace streamsort
