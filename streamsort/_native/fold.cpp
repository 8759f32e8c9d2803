#include "fold.h"

namespace streamsort {

std::vector<Block> Fold::feed(const Block& block) {
  block.for_each([&](const Frame& frame) {
    const View spelling = next_.restore(frame.data());
    const bool same = open_ && frame.key_size == key_size_ &&
                      common_prefix(frame.key(), frame_.view()) >= key_size_;
    if (open_ && !same) emit();
    // One msgpack key has many spellings. Taking the least makes arrival order irrelevant.
    const View held = same ? frame_.view().substr(data_start_) : View();
    if (!same || std::pair(spelling.size(), spelling) < std::pair(held.size(), held)) {
      frame_.clear(), frame_.append(between(frame.bytes, end_of(spelling)));
      key_size_ = frame.key_size, data_start_ = frame.data_start;
    }
    if (!same) total_ = next_, open_ = true;
    for (uint32_t copy = !same; copy < frame.copies; ++copy) total_.absorb(operation_, next_);
  });
  return out_.take_full();
}

std::vector<Block> Fold::finish() {
  if (std::exchange(open_, false)) emit();
  return out_.take();
}

void Fold::emit() {
  const View key = frame_.view().substr(data_start_);
  if (results_) {
    try {
      return emit_result();
    } catch (BadRecord& error) {
      error.text = key;
      throw;
    }
  }
  const View tally = total_.stored(value_);
  out_.room_for(frame_.size() + tally.size())
      .add(frame_.view().substr(0, data_start_), key_size_ - data_start_, key, tally);
}

Tally Fold::mean() const {
  const bool binary = results_->format->has_floats();
  // With this many digits, rounding again to a double is as good as rounding once.
  const size_t digits = binary ? 800 : Decimal::kMeanDigits;
  Tally mean;
  mean.set(total_.value().divided(total_.count(), digits), binary);
  return mean;
}

void Fold::emit_result() {
  const Format& format = *results_->format;
  value_.clear();
  if (operation_ == Operation::mean) {
    partial_ ? format.write_string(total_.partial_mean(), value_)
             : format.write_number(mean(), value_);
  } else if (partial_ && total_.floating()) {
    // A sum that one float cannot hold exactly goes out as several.
    for (Decimal rest = total_.value();; emit_record(), value_.clear()) {
      Tally part;
      part.set(rest, true);
      format.write_number(part, value_);
      rest = rest + -Decimal(rest.to_double());
      if (rest.zero()) break;
    }
  } else {
    format.write_number(total_, value_);
  }
  emit_record();
}

void Fold::emit_record() {
  record_.clear();
  const Record record =
      results_->format->write(frame_.view().substr(data_start_), value_.view(), record_);
  results_->add(record, scratch_, out_.room_for(record.whole.size()));
}

}  // namespace streamsort
