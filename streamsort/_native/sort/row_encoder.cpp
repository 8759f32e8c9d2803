#include "sort/row_encoder.h"

namespace streamsort {
namespace {

// One call of the encoder, with the scratch space that it needs.
class Pass {
 public:
  Pass(const RowEncoder& encoder, const RowReader& reader, PaddedView chunk,
       RowEncoder::Encoded& out)
      : encoder_(encoder),
        reader_(reader),
        chunk_(chunk),
        out_(out),
        first_condition_(encoder.columns.size() - encoder.conditions.size()),
        row_(reader.cell_count(), chunk),
        values_(encoder.columns.size()) {
    out_.findings.censuses.resize(values_.size());
  }

  void run(uint64_t arrival, size_t block_size) {
    while (out_.used < chunk_.size() && (out_.block.empty() || out_.block.weight() < block_size)) {
      const Outcome outcome = read_row(chunk_.after(out_.used));
      if (outcome == Outcome::kept) {
        add_row(arrival + out_.used);
      } else if (outcome == Outcome::empty) {
        add_empty_row();
      } else if (outcome == Outcome::bad && !encoder_.skips_bad_rows) {
        break;
      }
      out_.used += row_.whole.size();
    }
    out_.findings.ever_present = std::move(row_.ever_present);
  }

 private:
  static constexpr size_t kNoColumn = SIZE_MAX;

  enum class Outcome { kept, dropped, empty, bad };

  [[gnu::always_inline]] Outcome read_row(PaddedView input) {
    try {
      column_ = kNoColumn;
      const Row::Kind kind = reader_.read(input, row_);
      if (kind != Row::Kind::data)
        return kind == Row::Kind::empty ? Outcome::empty : Outcome::dropped;
      const bool is_kept = encoder_.conditions.empty() || meets_conditions();
      for (size_t column = 0; is_kept && column < first_condition_; ++column) read(column);
      if (!out_.findings.first_good_row) out_.findings.first_good_row = out_.used;
      return is_kept ? Outcome::kept : Outcome::dropped;
    } catch (const BadRecord& error) {
      note_bad_row(error);
      return Outcome::bad;
    }
  }

  [[gnu::always_inline]] void add_row(uint64_t arrival) {
    for (const size_t column : encoder_.watched) {
      out_.findings.censuses[column].note(values_[column], out_.used);
    }
    if (encoder_.aggregation) {
      encoder_.aggregation->add_row(values_, arrival, out_.block);
      return;
    }
    Bytes& frame = out_.block.open_frame();
    append_key(frame);
    const size_t key_end = frame.size();
    copy_padded(frame.extend(row_.whole.size()), row_.whole);
    out_.block.close_frame(key_end);
  }

  [[gnu::always_inline]] const Value& read(size_t index) {
    const Column& column = encoder_.columns[column_ = index];
    column.read(row_.cells[column.cell], values_[index]);
    return values_[index];
  }

  bool meets_conditions() {
    size_t column = first_condition_;
    for (const Condition& condition : encoder_.conditions) {
      const Value& value = read(column);
      if (condition.minds_lookalikes()) out_.findings.censuses[column].note(value, out_.used);
      if (!condition.holds(value, scratch_)) return false;
      ++column;
    }
    return true;
  }

  void append_key(Bytes& out) {
    size_t column = 0;
    if (encoder_.group_size) {
      scratch_.clear();
      for (; column < *encoder_.group_size; ++column) {
        encoder_.columns[column].append_identity(values_[column], scratch_);
      }
      append_terminated(scratch_.view(), out);
    }
    for (; column < encoder_.key_count; ++column) {
      if (encoder_.is_unique) {
        encoder_.columns[column].append_identity(values_[column], out);
      } else {
        encoder_.columns[column].append_order(values_[column], out);
      }
    }
  }

  // It sorts last, but it is in no group and meets no condition.
  void add_empty_row() {
    if (encoder_.aggregation || encoder_.is_unique || encoder_.group_size.value_or(0) > 0 ||
        !encoder_.conditions.empty()) {
      return;
    }
    scratch_.clear();
    if (encoder_.group_size) append_terminated({}, scratch_);
    scratch_.push(Column::kPastAll);
    out_.block.add(scratch_.view(), 0, row_.whole);
  }

  void note_bad_row(const BadRecord& error) {
    if (out_.findings.bad_rows++ > 0) return;
    const auto column = column_ == kNoColumn ? std::nullopt : std::optional(column_);
    out_.findings.first_bad_row = {out_.used, error.what(), error.cause, error.text, column};
  }

  const RowEncoder& encoder_;
  const RowReader& reader_;
  PaddedView chunk_;
  RowEncoder::Encoded& out_;
  size_t first_condition_;
  Row row_;
  std::vector<Value> values_;
  size_t column_ = kNoColumn;  // the one being read
  Bytes scratch_;
};

}  // namespace

RowEncoder::Encoded RowEncoder::encode(const RowReader& reader, PaddedView chunk, uint64_t arrival,
                                       size_t block_size) const {
  Encoded encoded{Block(block_size), 0, {}};
  try {
    Pass(*this, reader, chunk, encoded).run(arrival, block_size);
  } catch (BadRecord& error) {
    error.offset = encoded.used;
    throw;
  }
  return encoded;
}

}  // namespace streamsort
