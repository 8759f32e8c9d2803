#include "merge/group_fold.h"

namespace streamsort {

GroupFold::GroupFold(std::shared_ptr<const Aggregation> aggregation)
    : aggregation_(std::move(aggregation)),
      is_open_(aggregation_->key_count == 0),  // with no keys, even no rows are a group
      totals_(*aggregation_),
      spellings_(aggregation_->key_count) {}

size_t GroupFold::feed(const Block& block, size_t start, size_t size) {
  const char* at = block.view().data() + start;
  while (at < end_of(block.view()) && rows_.size() < size) {
    const Frame frame(at);
    at = frame.end();
    // No group's key is a prefix of another's.
    if (!is_open_ || common_prefix(frame.key(), group_.view()) < group_.size()) {
      if (is_open_) close_group();
      group_.assign(frame.key());
      is_open_ = true;
    }
    if (frame.key_size == group_.size()) {
      totals_.add_group_frame(frame);
    } else {
      totals_.add_value(frame.key().after(group_.size()), frame.copies);
    }
  }
  return at - block.view().data();
}

void GroupFold::finish() {
  if (is_open_) close_group();
}

std::pair<Bytes, size_t> GroupFold::take() {
  const size_t likely_size = rows_.size() + rows_.size() / 8;
  return {std::exchange(rows_, Bytes(likely_size)), std::exchange(row_count_, 0)};
}

void GroupFold::close_group() {
  cells_.clear();
  View rest = group_.view();
  for (size_t key = 0; key < aggregation_->key_count; ++key) {
    const Cell cell = aggregation_->columns[key].take_identity(rest, spellings_[key]);
    const size_t pick = aggregation_->spellings[key];
    cells_.push_back(pick == kNone ? cell : totals_.picked(pick));
  }
  for (size_t call = 0; call < aggregation_->calls.size(); ++call) {
    cells_.push_back(totals_.result(call));
  }
  writer_->write(cells_, rows_, scratch_);
  ++row_count_;
  totals_.clear();
  is_open_ = false;
}

}  // namespace streamsort
