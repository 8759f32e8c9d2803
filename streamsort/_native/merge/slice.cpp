// The k-way merge itself: a tree of losers on offset-value codes.
#include "merge/slice.h"

namespace streamsort {
namespace {

// An offset-value code says how a key differs from a smaller one, its base: in which column of
// six bytes, and what it has there. Of two keys with one base, the smaller code is the smaller
// key, so most matches are one integer comparison however long a prefix the keys share.
//
//   | 13 bits: kColumns - column | 48 bits: the column's bytes | 3 bits: how many there are |
using Code = uint64_t;
constexpr size_t kColumnBytes = 6;
constexpr int kColumnBits = 13;
constexpr int kColumnShift = 64 - kColumnBits;
constexpr size_t kColumns = (1 << kColumnBits) - 2;
constexpr Code kEqual = 0;
constexpr Code kPastColumns = 1;  // for every key that differs later than the last column
constexpr Code kEnded = ~Code{0};

constexpr size_t kPrefetchAhead = 8 * kCacheLine;

// The code of a key that shares `shared` bytes with its base, and is not equal to it.
Code code_of(PaddedView key, size_t shared) {
  const size_t column = shared / kColumnBytes;
  if (column >= kColumns) return kPastColumns;
  const PaddedView rest = key.after(column * kColumnBytes);
  const PaddedView value = rest.first(std::min(rest.size(), kColumnBytes));
  return (kColumns - column) << kColumnShift | as_word(value) >> kColumnBits | value.size();
}

// The bytes that keys with this code are known to share.
size_t known_prefix(Code code) { return (kColumns - (code >> kColumnShift)) * kColumnBytes; }

// A place in a run.
struct Cursor {
  const Span* span;
  const Span* last_span;
  Frame frame;

  // Moves on, and codes the new key against the one just written.
  Code advance() {
    const PaddedView base = frame.key();
    const char* next = frame.end();
    if (next == span->end) {
      if (span == last_span) return kEnded;
      next = (++span)->begin;
    }
    frame = Frame(next);
    prefetch_range(next + kPrefetchAhead, frame.size);
    const size_t shared = common_prefix(frame.key(), base);
    return shared == frame.key_size ? kEqual : code_of(frame.key(), shared);
  }
};

// Node 1 is the root, node n has the children 2n and 2n + 1, and the runs are the leaves. Each
// node holds the loser of its match, coded against the winner.
class LoserTree {
 public:
  explicit LoserTree(const Slice& slice) : size_(slice.runs.size()), losers_(size_) {
    for (const auto& run : slice.runs) {
      cursors_.push_back({&run.front(), &run.back(), Frame(run.front().begin)});
    }
  }

  template <class Visit>
  void drain(Visit visit) {
    if (size_ == 0) return;
    if (size_ == 1) {  // as in most slices of input that was in order already
      for (const Span* span = cursors_[0].span; span <= cursors_[0].last_span; ++span) {
        for (const char* at = span->begin; at < span->end; at = Frame(at).end()) visit(Frame(at));
      }
      return;
    }
    Player winner = build(1);
    while (winner.code != kEnded) {
      Cursor& cursor = cursors_[winner.run];
      visit(cursor.frame);
      winner.code = cursor.advance();
      for (size_t node = (size_ + winner.run) / 2; node > 0; node /= 2) play(winner, losers_[node]);
    }
  }

 private:
  struct Player {
    Code code;
    size_t run;
  };

  // Plays the first matches below `node`, and returns their winner.
  Player build(size_t node) {
    if (node >= size_) return {code_of(cursors_[node - size_].frame.key(), 0), node - size_};
    Player winner = build(2 * node);
    losers_[node] = build(2 * node + 1);
    play(winner, losers_[node]);
    return winner;
  }

  // Leaves the smaller key in `winner`, and the other, coded against it, in `loser`.
  void play(Player& winner, Player& loser) const {
    if (__builtin_expect(winner.code == loser.code, 0)) {
      break_tie(winner, loser);
      return;
    }
    // A swap by masks, because a branch here would be mispredicted half the time.
    const uint64_t mask = loser.code < winner.code ? UINT64_MAX : 0;
    const uint64_t code_change = (winner.code ^ loser.code) & mask;
    const uint64_t run_change = (winner.run ^ loser.run) & mask;
    winner.code ^= code_change;
    loser.code ^= code_change;
    winner.run ^= run_change;
    loser.run ^= run_change;
  }

  void break_tie(Player& winner, Player& loser) const {
    if (winner.run > loser.run) std::swap(winner.run, loser.run);
    if (winner.code == kEqual || winner.code == kEnded) return;
    const PaddedView a = cursors_[winner.run].frame.key();
    const PaddedView b = cursors_[loser.run].frame.key();
    const size_t shared = common_prefix(a, b, known_prefix(winner.code));
    const auto next_byte = [shared](View key) {
      return shared < key.size() ? static_cast<uint8_t>(key[shared]) : -1;
    };
    const int sign = next_byte(a) - next_byte(b);
    if (sign > 0) std::swap(winner.run, loser.run);
    loser.code = sign == 0 ? kEqual : code_of(sign > 0 ? a : b, shared);
  }

  size_t size_;
  std::vector<Cursor> cursors_;
  std::vector<Player> losers_;
};

// The block that holds this frame and no other, if there is one. It spares a long record a copy.
SharedBlock block_of_only(const Frame& frame, const Slice& slice) {
  for (const auto& run : slice.runs) {
    for (const Span& span : run) {
      const View frames = span.block->view();
      if (frames.data() == frame.start && end_of(frames) == frame.end()) return span.block;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<SharedBlock> Slice::merge(size_t block_size) const {
  std::vector<SharedBlock> merged;
  BlockList copied(block_size);
  const auto take_copied = [&] {
    for (Block& block : copied.take_all())
      merged.push_back(std::make_shared<Block>(std::move(block)));
  };
  LoserTree(*this).drain([&](const Frame& frame) {
    if (frame.size > block_size) [[unlikely]] {
      if (SharedBlock own_block = block_of_only(frame, *this)) {
        take_copied();
        merged.push_back(std::move(own_block));
        return;
      }
    }
    copied.room_for(frame.whole().size() * frame.copies).add(frame, frame.copies);
  });
  take_copied();
  return merged;
}

std::pair<std::vector<Piece>, size_t> Slice::render(size_t block_size) const {
  std::vector<Piece> pieces;
  Bytes copied(block_size);
  size_t records = 0;
  const auto take_copied = [&](size_t next_size) {
    Bytes taken = std::exchange(copied, Bytes(next_size));
    if (!taken.empty()) pieces.emplace_back(std::move(taken));
  };
  LoserTree(*this).drain([&](const Frame& frame) {
    records += frame.copies;
    const size_t size = frame.data().size() * frame.copies;
    if (copied.size() + size > block_size) [[unlikely]] {
      SharedBlock own_block = size > block_size ? block_of_only(frame, *this) : nullptr;
      take_copied(own_block ? block_size : std::max(block_size, size));
      if (own_block) {
        pieces.emplace_back(std::move(own_block));
        return;
      }
    }
    append_data(frame, copied);
  });
  take_copied(0);
  return {std::move(pieces), records};
}

}  // namespace streamsort
