#include "join/merge_join.h"

namespace streamsort {
namespace {

// The first frame that has the block's last key.
const char* start_of_last_key(const Block& block) {
  const char* const base = block.view().data();
  const auto is_earlier = [&](const char* at) {
    return !same_bytes(Frame(at).key(), block.last().key());
  };
  const auto mark = std::ranges::partition_point(
      block.marks(), [&](uint32_t offset) { return is_earlier(base + offset); });
  const char* at = mark == block.marks().begin() ? base : base + mark[-1];
  while (is_earlier(at)) at = Frame(at).end();
  return at;
}

}  // namespace

std::shared_ptr<OpenKey> OpenKey::after(const std::shared_ptr<OpenKey>& open, const Block& block,
                                        const Pairing& pairing) {
  if (block.empty()) return open;
  const bool goes_on = !open->rows.empty() && open->rows.last().key() == block.last().key();
  if (goes_on && open->has_left()) return open;
  auto next = std::make_shared<OpenKey>();
  Block& rows = next->rows;
  if (goes_on) {
    open->rows.for_each([&](const Frame& frame) { rows.add(frame, 1); });
    next->left_out = open->left_out;
  }
  for (const char* at = start_of_last_key(block); at < end_of(block.view()) && !next->has_left();) {
    const Frame frame(at);
    const SideRow row(frame.start);
    if (rows.empty() || !row.is_right() ||
        pairing.needs(SideRow(rows.view().data()), rows.records(), row)) {
      rows.add(frame, 1);
    } else {
      ++next->left_out;
    }
    at = frame.end();
  }
  return next;
}

std::pair<Block, Block> OpenKey::take_from(const Block& block, bool is_right) const {
  Block taken(0), rest(0);
  block.for_each([&](const Frame& frame) {
    const bool belongs = rest.empty() && SideRow(frame.start).is_right() == is_right &&
                         same_bytes(frame.key(), rows.last().key());
    (belongs ? taken : rest).add(frame, 1);
  });
  return {std::move(taken), std::move(rest)};
}

MergeJoin::MergeJoin(const Pairing& pairing, std::shared_ptr<const OpenKey> open, SharedBlock block)
    : pairing_(pairing),
      open_(std::move(open)),
      block_(std::move(block)),
      rest_(block_ ? block_->view() : PaddedView()),
      left_out_(open_->left_out) {}

std::optional<Block> MergeJoin::next(size_t size) {
  if (key_.empty()) open_->rows.for_each([&](const Frame& frame) { note(frame); });
  if (block_ ? rest_.empty() : partners_.empty()) return {};
  Block out(size);
  if (!block_) close_key(out);
  while (!rest_.empty() && out.weight() < size) {
    const Frame frame(rest_.data());
    const SideRow row(frame.start);
    if (!same_bytes(row.key(), key_)) close_key(out);
    key_ = row.key();
    if (!row.is_right()) {
      if (first_left_ && pairing_.kind == Pairing::Kind::diff) {
        pairing_.add_repeat(SideRow(first_left_), row, out);
      } else if (!pairing_.add_left(row, partners_, next_partner_, size, out, unmatched)) {
        break;
      }
    }
    note(frame);
    rest_.remove_prefix(frame.whole().size());
  }
  return out;
}

[[gnu::always_inline]] inline void MergeJoin::note(const Frame& frame) {
  const SideRow row(frame.start);
  key_ = row.key();
  if (!row.is_right()) {
    if (!first_left_) first_left_ = frame.start;
  } else if (partners_.empty() || pairing_.needs(SideRow(partners_[0]), partners_.size(), row)) {
    partners_.push_back(frame.start);
  } else {
    ++left_out_;
  }
}

void MergeJoin::close_key(Block& out) {
  if (!first_left_) {
    unmatched.right += partners_.size() + left_out_;
    if (pairing_.kind == Pairing::Kind::diff && partners_.size() > 1) {
      pairing_.add_repeat(SideRow(partners_[0]), SideRow(partners_[1]), out);
    } else if (pairing_.keeps_right()) {
      for (const char* const partner : partners_) {
        const SideRow row(partner);
        pairing_.add(nullptr, &row, out);
      }
    }
  }
  partners_.clear();
  left_out_ = 0;
  first_left_ = nullptr;
}

}  // namespace streamsort
