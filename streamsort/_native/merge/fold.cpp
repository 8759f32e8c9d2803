#include "merge/fold.h"

namespace streamsort {
namespace {

// One msgpack key has many spellings. Always taking the least makes arrival order irrelevant.
bool is_better_spelling(View key, View held) {
  return key.size() != held.size() ? key.size() < held.size() : key < held;
}

}  // namespace

Fold::Fold(const Aggregate& aggregate, std::optional<Encoder> results, bool partial,
           size_t block_size)
    : encoder_(std::move(results)), is_partial_(partial), out_(block_size), totals_(aggregate) {
  if (encoder_) scratch_.emplace(*encoder_);
}

std::vector<Block> Fold::feed(const Block& block) {
  block.for_each([&](const Frame& frame) {
    if (open_ && !same_bytes(frame.key(), sort_key())) close_key();
    const View key = totals_.absorb(frame.data(), frame.copies);
    if (!open_ || is_better_spelling(key, record_key())) hold(frame, key);
    open_ = true;
  });
  return out_.take_full();
}

std::vector<Block> Fold::finish() {
  if (open_) close_key();
  return out_.take_all();
}

inline void Fold::hold(const Frame& frame, View key) {
  frame_.assign(between(frame.bytes, end_of(key)));
  key_size_ = frame.key_size;
  data_start_ = frame.data_start;
}

void Fold::close_key() {
  open_ = false;
  if (encoder_) {
    try {
      add_results();
    } catch (BadRecord& error) {
      error.text = record_key();
      throw;
    }
  } else {
    const View stored = totals_.stored(value_);
    Block& block = out_.room_for(frame_.size() + stored.size());
    block.add(frame_.view().first(data_start_), key_size_ - data_start_, record_key(), stored);
  }
  totals_.clear();
}

void Fold::add_results() {
  if (is_partial_ && totals_.aggregate.recombine == Recombine::partial_form) {
    value_.clear();
    encoder_->format->write_string(totals_.partial_form(), value_);
    add_record();
    return;
  }
  const Tally result = totals_.result(*encoder_->format);
  if (!is_partial_ || !result.floating()) {
    add_number(result);
    return;
  }
  // What one float cannot hold exactly goes out as several, which add up to it.
  Decimal rest = result.value();
  do {
    add_number(Tally(rest, true));
    rest = rest - Decimal(rest.to_double());
  } while (!rest.zero());
}

void Fold::add_number(const Tally& number) {
  value_.clear();
  encoder_->format->write_number(number, value_);
  add_record();
}

void Fold::add_record() {
  record_.clear();
  const Record record = encoder_->format->write(record_key(), value_.view(), record_);
  encoder_->add(record, record_.view(), *scratch_, out_.room_for(record.whole.size()));
}

}  // namespace streamsort
