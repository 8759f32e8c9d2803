#include "merge.h"

namespace streamsort {
namespace {

// An offset-value code says how a key differs from a smaller one, its base: in which column of
// six bytes, and what it has there. Of two keys with one base, the smaller code is the smaller
// key, so most matches are one integer comparison however long a prefix the keys share.
using Code = uint64_t;
constexpr size_t kColumnBytes = 6;
constexpr size_t kColumns = 8190;  // 13 bits; keys that differ later all get one code
constexpr int kColumnShift = 51;
constexpr Code kEqual = 0, kFar = 1, kEnded = ~Code{0};

Code code_of(View key, size_t shared) {
  const size_t column = shared / kColumnBytes;
  if (column >= kColumns) return kFar;
  const size_t start = column * kColumnBytes, size = std::min(key.size() - start, kColumnBytes);
  return (kColumns - column) << kColumnShift | leading_bytes(key.data() + start, size) >> 13 | size;
}

// The bytes that keys with this code are known to share.
size_t known_prefix(Code code) { return (kColumns - (code >> kColumnShift)) * kColumnBytes; }

struct Cursor {
  const Slice::Span *span, *last;
  Frame frame;
};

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
    for (Player winner = build(1); winner.code != kEnded;) {
      Cursor& cursor = cursors_[winner.run];
      visit(cursor.frame);
      winner.code = advance(cursor);
      for (size_t node = (size_ + winner.run) / 2; node; node /= 2) play(winner, losers_[node]);
    }
  }

 private:
  struct Player {
    Code code;
    size_t run;
  };

  Player build(size_t node) {
    if (node >= size_) return {code_of(cursors_[node - size_].frame.key(), 0), node - size_};
    Player winner = build(2 * node);
    losers_[node] = build(2 * node + 1);
    play(winner, losers_[node]);
    return winner;
  }

  // Moves on, and codes the new key against the one just written.
  static Code advance(Cursor& cursor) {
    const View base = cursor.frame.key();
    const char* next = cursor.frame.end();
    if (next == cursor.span->end) {
      if (cursor.span == cursor.last) return kEnded;
      next = (++cursor.span)->begin;
    }
    cursor.frame = Frame(next);
    __builtin_prefetch(next + 256), __builtin_prefetch(next + 320);
    const View key = cursor.frame.key();
    const size_t shared = common_prefix(key, base);
    return shared == key.size() ? kEqual : code_of(key, shared);
  }

  // Leaves the smaller key in `winner`, and the other, coded against it, in `loser`.
  void play(Player& winner, Player& loser) const {
    if (__builtin_expect(winner.code == loser.code, 0)) return break_tie(winner, loser);
    // Masks, because a branch here would be mispredicted half the time.
    const uint64_t swap = 0 - static_cast<uint64_t>(loser.code < winner.code);
    const uint64_t codes = (winner.code ^ loser.code) & swap,
                   runs = (winner.run ^ loser.run) & swap;
    winner.code ^= codes, loser.code ^= codes, winner.run ^= runs, loser.run ^= runs;
  }

  void break_tie(Player& winner, Player& loser) const {
    if (winner.run > loser.run) std::swap(winner.run, loser.run);
    if (winner.code == kEqual || winner.code == kEnded) return;
    const View a = cursors_[winner.run].frame.key(), b = cursors_[loser.run].frame.key();
    const size_t shared = common_prefix(a, b, known_prefix(winner.code));
    const auto byte = [shared](View key) {
      return shared < key.size() ? static_cast<uint8_t>(key[shared]) : -1;
    };
    const int sign = byte(a) - byte(b);
    if (sign > 0) std::swap(winner.run, loser.run);
    loser.code = sign == 0 ? kEqual : code_of(sign > 0 ? a : b, shared);
  }

  size_t size_;
  std::vector<Cursor> cursors_;
  std::vector<Player> losers_;
};

// The first frame of the span for which `belongs` is false.
template <class Belongs>
const char* partition_point(const Slice::Span& span, Belongs belongs) {
  const char* base = span.block->view().data();
  const auto& marks = span.block->marks();
  const auto mark = std::partition_point(
      marks.begin(), marks.end(), [&](uint32_t offset) { return belongs(Frame(base + offset)); });
  const char* at = std::max(span.begin, mark == marks.begin() ? base : base + mark[-1]);
  while (at < span.end && belongs(Frame(at))) at = Frame(at).end();
  return at;
}

}  // namespace

std::vector<Block> Slice::merge(size_t block_size) const {
  BlockList blocks(block_size);
  LoserTree(*this).drain([&](const Frame& frame) {
    blocks.room_for(frame.whole().size() * frame.copies).add(frame, frame.copies);
  });
  return blocks.take();
}

std::pair<std::vector<Bytes>, size_t> Slice::render(size_t block_size) const {
  std::vector<Bytes> pieces;
  size_t records = 0;
  LoserTree(*this).drain([&](const Frame& frame) {
    const size_t size = frame.data().size() * frame.copies;
    if (pieces.empty() || pieces.back().size() + size > block_size) {
      pieces.emplace_back(std::max(block_size, size));
    }
    append_data(frame, pieces.back());
    records += frame.copies;
  });
  return {std::move(pieces), records};
}

std::optional<size_t> Merger::wanted() const {
  std::optional<size_t> wanted;
  View smallest;
  for (size_t i = 0; i < runs_.size(); ++i) {
    if (runs_[i].ended) continue;
    if (!runs_[i].newest) return i;
    const View key = runs_[i].newest->last().key();
    if (!wanted || key < smallest) wanted = i, smallest = key;
  }
  return wanted;
}

void Merger::feed(size_t index, std::shared_ptr<const Block> block) {
  Run& run = runs_.at(index);
  if (block && block->empty()) return;
  if (block) run.spans.push_back({block, block->view().data(), end_of(block->view())});
  run.ended = !block;
  run.newest = std::move(block);
}

Slice Merger::cut() {
  Slice slice;
  const auto limiting = wanted();
  if (limiting && !runs_[*limiting].newest) return slice;
  const View bound = limiting ? runs_[*limiting].newest->last().key() : View();
  for (size_t i = 0; i < runs_.size(); ++i) {
    const auto belongs = [&](const Frame& frame) {
      return !limiting || (i <= *limiting ? frame.key() <= bound : frame.key() < bound);
    };
    auto& spans = runs_[i].spans;
    std::vector<Slice::Span> taken;
    for (; !spans.empty() && belongs(spans.front().block->last()); spans.pop_front()) {
      taken.push_back(std::move(spans.front()));
    }
    if (!spans.empty()) {
      Slice::Span& span = spans.front();
      const char* end = partition_point(span, belongs);
      if (end != span.begin) taken.push_back({span.block, std::exchange(span.begin, end), end});
    }
    if (!taken.empty()) slice.runs.push_back(std::move(taken));
  }
  return slice;
}

}  // namespace streamsort
