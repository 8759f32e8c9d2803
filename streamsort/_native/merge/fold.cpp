#include "merge/fold.h"

namespace streamsort {
namespace {

// One msgpack key has many spellings. Always taking the least makes arrival order irrelevant.
bool is_better_spelling(View key, View held) {
  return key.size() != held.size() ? key.size() < held.size() : key < held;
}

}  // namespace

Fold::Fold(const Operation& operation, std::optional<Encoder> results, bool partial,
           size_t block_size)
    : encoder_(std::move(results)),
      write_(partial && operation.write_partial ? operation.write_partial : operation.write),
      out_(block_size),
      totals_(operation),
      next_(operation) {
  if (encoder_) scratch_.emplace(*encoder_);
}

std::vector<Block> Fold::feed(const Block& block) {
  block.for_each([&](const Frame& frame) {
    uint32_t copies = frame.copies;
    if (open_ && same_bytes(frame.key(), sort_key())) {
      const View key = next_.restore(frame.data());
      if (is_better_spelling(key, record_key())) hold(frame, key);
    } else {
      if (open_) close_key();
      hold(frame, totals_.restore(frame.data()));
      open_ = true;
      if (--copies > 0) next_ = totals_;
    }
    for (; copies > 0; --copies) totals_.absorb(next_);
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
  if (!encoder_) {
    const View stored = totals_.stored(value_);
    Block& block = out_.room_for(frame_.size() + stored.size());
    block.add(frame_.view().first(data_start_), key_size_ - data_start_, record_key(), stored);
    return;
  }
  try {
    write_(totals_.tallies(), *this);
  } catch (BadRecord& error) {
    error.text = record_key();
    throw;
  }
}

void Fold::add_number(const Tally& number) {
  value_.clear();
  format().write_number(number, value_);
  add_record();
}

void Fold::add_string(View text) {
  value_.clear();
  format().write_string(text, value_);
  add_record();
}

void Fold::add_record() {
  record_.clear();
  const Record record = format().write(record_key(), value_.view(), record_);
  encoder_->add(record, record_.view(), *scratch_, out_.room_for(record.whole.size()));
}

}  // namespace streamsort
