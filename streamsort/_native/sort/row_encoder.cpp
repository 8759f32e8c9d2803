#include "sort/row_encoder.h"

namespace streamsort {
namespace {

// One call of the encoder, with the scratch space that it needs.
class Pass {
 public:
  Pass(const RowEncoder& encoder, const RowReader& reader, RowEncoder::Encoded& out)
      : encoder_(encoder),
        reader_(reader),
        out_(out),
        first_condition_(encoder.columns.size() - encoder.conditions.size()),
        row_(reader.cell_count()),
        values_(encoder.columns.size()) {
    out_.findings.censuses.resize(values_.size());
  }

  void run(PaddedView chunk, uint64_t arrival, size_t block_size) {
    while (out_.used < chunk.size() && (out_.block.empty() || out_.block.weight() < block_size)) {
      try {
        column_ = kNoColumn;
        add(reader_.read(chunk.after(out_.used), row_), arrival + out_.used);
      } catch (const BadRecord& error) {
        note_bad_row(error);
        if (!encoder_.skips_bad_rows) break;
      }
      out_.used += row_.whole.size();
    }
    out_.findings.ever_present = std::move(row_.ever_present);
  }

 private:
  static constexpr size_t kNoColumn = SIZE_MAX;

  void add(Row::Kind kind, uint64_t arrival) {
    if (kind == Row::Kind::empty) add_empty_row();
    if (kind != Row::Kind::data) return;
    const bool is_kept = meets_conditions();
    for (size_t column = 0; is_kept && column < first_condition_; ++column) read(column);
    column_ = kNoColumn;
    if (!out_.findings.first_good_row) out_.findings.first_good_row = out_.used;
    if (!is_kept) return;

    for (const size_t column : encoder_.watched) {
      out_.findings.censuses[column].note(values_[column], out_.used);
    }
    make_key();
    if (encoder_.aggregation) {
      encoder_.aggregation->add_row(key_, values_, arrival, scratch_, out_.block);
    } else {
      out_.block.add(key_.view(), 0, row_.whole);
    }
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

  void make_key() {
    key_.clear();
    size_t column = 0;
    if (encoder_.group_size) {
      scratch_.clear();
      for (; column < *encoder_.group_size; ++column) {
        encoder_.columns[column].append_identity(values_[column], scratch_);
      }
      append_terminated(scratch_.view(), key_);
    }
    for (; column < encoder_.key_count; ++column) {
      if (encoder_.is_unique || encoder_.aggregation) {
        encoder_.columns[column].append_identity(values_[column], key_);
      } else {
        encoder_.columns[column].append_order(values_[column], key_);
      }
    }
  }

  // It sorts last, but it is in no group and meets no condition.
  void add_empty_row() {
    if (encoder_.aggregation || encoder_.is_unique || encoder_.group_size.value_or(0) > 0 ||
        !encoder_.conditions.empty()) {
      return;
    }
    key_.clear();
    if (encoder_.group_size) append_terminated({}, key_);
    key_.push(Column::kPastAll);
    out_.block.add(key_.view(), 0, row_.whole);
  }

  void note_bad_row(const BadRecord& error) {
    if (out_.findings.bad_rows++ > 0) return;
    const auto column = column_ == kNoColumn ? std::nullopt : std::optional(column_);
    out_.findings.first_bad_row = {out_.used, error.what(), error.cause, error.text, column};
  }

  const RowEncoder& encoder_;
  const RowReader& reader_;
  RowEncoder::Encoded& out_;
  size_t first_condition_;
  Row row_;
  std::vector<Value> values_;
  size_t column_ = kNoColumn;  // the one being read
  Bytes key_;
  Bytes scratch_;
};

}  // namespace

RowEncoder::Encoded RowEncoder::encode(const RowReader& reader, PaddedView chunk, uint64_t arrival,
                                       size_t block_size) const {
  Encoded encoded{Block(block_size), 0, {}};
  Pass(*this, reader, encoded).run(chunk, arrival, block_size);
  return encoded;
}

}  // namespace streamsort
