#include "merge/group_fold.h"

namespace streamsort {
namespace {

// A value that was picked keeps its column's order, and any other result is a number.
Column order_of_result(const Aggregation& aggregation, Rank rank) {
  const Aggregation::Call& call = aggregation.calls.at(0);
  Column order = call.aggregate->pick == Pick::none ? Column() : aggregation.columns[call.column];
  if (order.is_period()) order.reading = Column::Reading::text;
  order.reverse = rank == Rank::largest;
  return order;
}

}  // namespace

GroupFold::GroupFold(std::shared_ptr<const Aggregation> aggregation, RowWriter writer,
                     std::optional<size_t> group_size, Rank rank, size_t block_size)
    : aggregation_(std::move(aggregation)),
      writer_(std::move(writer)),
      group_size_(group_size),
      out_(block_size),
      is_open_(aggregation_->key_count == 0),  // with no keys, even no rows are a group
      totals_(*aggregation_),
      spellings_(aggregation_->key_count) {
  if (rank != Rank::none) rank_order_ = order_of_result(*aggregation_, rank);
}

std::vector<Block> GroupFold::feed(const Block& block) {
  block.for_each([&](const Frame& frame) {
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
  });
  return out_.take_full();
}

std::vector<Block> GroupFold::finish() {
  if (is_open_) close_group();
  return out_.take_all();
}

void GroupFold::close_group() {
  cells_.clear();
  key_.clear();
  View rest = group_.view();
  for (size_t key = 0; key <= aggregation_->key_count; ++key) {
    if (key == group_size_)
      append_terminated(group_.view().first(group_.size() - rest.size()), key_);
    if (key == aggregation_->key_count) break;
    const Cell cell = aggregation_->columns[key].take_identity(rest, spellings_[key]);
    const size_t pick = aggregation_->spellings[key];
    cells_.push_back(pick == Aggregation::kNone ? cell : totals_.picked(pick));
  }
  for (size_t call = 0; call < aggregation_->calls.size(); ++call) {
    cells_.push_back(totals_.result(call));
  }
  if (rank_order_) append_rank(cells_[aggregation_->key_count]);
  row_.clear();
  writer_.write(cells_, row_);
  out_.room_for(key_.size() + row_.size()).add(key_.view(), 0, row_.view());
  totals_.clear();
  is_open_ = false;
}

void GroupFold::append_rank(const Cell& result) {
  if (result.type == Cell::Type::result) {
    // It may have more places than a number that is read may have.
    View digits = result.text;
    append_any_number(take_numeral(digits), kPlain, rank_order_->reverse, key_);
  } else {
    rank_order_->read(result, ranked_);
    rank_order_->append_order(ranked_, key_);
  }
}

}  // namespace streamsort
