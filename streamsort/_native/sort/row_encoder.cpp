#include "sort/row_encoder.h"

#include "base/utf8.h"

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
        values_(encoder.columns.size()),
        first_shown_(encoder.writer ? encoder.key_count : first_condition_),
        shown_(first_condition_ - first_shown_),
        doubts_encoding_(!encoder.in_utf8.empty() && !is_utf8(chunk, false)) {
    out_.findings.statistics.resize(values_.size());
    for (const size_t column : encoder.watched) {
      (column < first_condition_ ? watched_ : watched_conditions_).push_back(column);
    }
  }

  void run(uint64_t arrival, size_t block_size) {
    while (out_.used < chunk_.size() && (out_.block.empty() || out_.block.weight() < block_size)) {
      const Outcome outcome = read_row(chunk_.after(out_.used));
      if (outcome == Outcome::kept) {
        add_row(arrival + out_.used);
      } else if (outcome == Outcome::last) {
        add_last(arrival + out_.used);
      } else if (outcome == Outcome::fatal) {
        break;
      }
      out_.used += row_.whole.size();
    }
    out_.findings.ever_present = std::move(row_.ever_present);
  }

 private:
  static constexpr size_t kNoColumn = SIZE_MAX;

  enum class Outcome { kept, dropped, last, fatal };

  [[gnu::always_inline]] Outcome read_row(PaddedView input) {
    try {
      column_ = kNoColumn;
      const Row::Kind kind = reader_.read(input, row_);
      if (kind != Row::Kind::data) [[unlikely]] {
        if (const auto outcome = outcome_without_values(kind)) return *outcome;
      }
      const bool is_kept = encoder_.conditions.empty() || meets_conditions();
      if (is_kept) read_columns();
      if (!out_.findings.first_good_row) out_.findings.first_good_row = out_.used;
      return is_kept ? Outcome::kept : Outcome::dropped;
    } catch (const BadRecord& error) {
      return note_bad_row(error);
    }
  }

  // None for an empty row that is to be written anew, since that is a row like any other.
  std::optional<Outcome> outcome_without_values(Row::Kind kind) const {
    // Keeping one row of each key is a sort, and must not lose a file's comments.
    const bool is_in_no_group = encoder_.aggregation ||
                                (encoder_.is_unique && kind != Row::Kind::comment) ||
                                encoder_.group_size.value_or(0) > 0 || !encoder_.conditions.empty();
    if (is_in_no_group || kind == Row::Kind::repeat) return Outcome::dropped;
    if (encoder_.writer && kind == Row::Kind::empty) return {};
    const bool is_kept =
        !encoder_.writer && (kind != Row::Kind::comment || encoder_.keeps_comments);
    return is_kept ? Outcome::last : Outcome::dropped;
  }

  [[gnu::always_inline]] void read_columns() {
    for (size_t column = 0; column < first_shown_; ++column) read(column);
    for (size_t index = 0; index < shown_.size(); ++index) {
      const Column& column = encoder_.columns[column_ = first_shown_ + index];
      shown_[index] = column.shown(row_.cells[column.cell], values_[column_]);
    }
    if (doubts_encoding_) [[unlikely]]
      require_utf8();
  }

  void require_utf8() {
    for (const size_t index : encoder_.in_utf8) {
      const Cell& cell = row_.cells[encoder_.columns[column_ = index].cell];
      // JSON may escape half of a pair.
      if (!is_utf8(cell.text, cell.type == Cell::Type::string)) {
        throw BadRecord("is not UTF-8", BadRecord::Cause::not_utf8, cell.text);
      }
    }
  }

  [[gnu::always_inline]] void add_row(uint64_t arrival) {
    for (const size_t column : watched_) note(column);
    if (encoder_.aggregation) {
      encoder_.aggregation->add_row(values_, arrival, out_.block);
      return;
    }
    Bytes& frame = out_.block.open_frame();
    append_key(frame);
    const size_t key_end = frame.size();
    if (encoder_.writer) {
      encoder_.writer->write(shown_, frame, scratch_);
    } else {
      copy_padded(frame.extend(row_.whole.size()), row_.whole);
    }
    out_.block.close_frame(key_end);
  }

  [[gnu::always_inline]] const Value& read(size_t index) {
    const Column& column = encoder_.columns[column_ = index];
    column.read(row_.cells[column.cell], values_[index]);
    return values_[index];
  }

  [[gnu::always_inline]] void note(size_t index) {
    const Column& column = encoder_.columns[index];
    out_.findings.statistics[index].note(column, row_.cells[column.cell], values_[index],
                                         out_.used);
  }

  // A row that fails one condition need not be good for the next. But one that takes any cell is
  // still tried, so that its statistics do not depend on the order of the conditions.
  bool meets_conditions() {
    bool meets_all = true;
    auto next_watched = watched_conditions_.begin();
    for (size_t index = first_condition_; index < values_.size(); ++index) {
      const bool is_watched = next_watched != watched_conditions_.end() && *next_watched == index;
      next_watched += is_watched;
      if (!meets_all && !(is_watched && encoder_.columns[index].takes_text())) continue;
      const Condition& condition = encoder_.conditions[index - first_condition_];
      const bool holds = condition.holds(read(index), scratch_);
      meets_all = meets_all && holds;
      if (!is_watched) continue;
      note(index);
      out_.findings.statistics[index].matches += holds != condition.is_negated();
    }
    return meets_all;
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

  // A comment or an empty row.
  void add_last(uint64_t arrival) {
    scratch_.clear();
    if (encoder_.group_size) append_terminated({}, scratch_);
    scratch_.push(Column::kPastAll);
    if (encoder_.is_unique) scratch_.push_big_endian(arrival, sizeof arrival);
    out_.block.add(scratch_.view(), 0, row_.whole);
  }

  Outcome note_bad_row(const BadRecord& error) {
    const auto column = column_ == kNoColumn ? std::nullopt : std::optional(column_);
    const BadRow bad{out_.used, error.what(), error.cause, error.text, column};
    if (!encoder_.skips_bad_rows || bad.doubts_dialect()) {
      out_.findings.fatal_row = bad;
      return Outcome::fatal;
    }
    if (out_.findings.bad_rows++ == 0) out_.findings.first_bad_row = bad;
    return Outcome::dropped;
  }

  const RowEncoder& encoder_;
  const RowReader& reader_;
  PaddedView chunk_;
  RowEncoder::Encoded& out_;
  size_t first_condition_;
  std::vector<size_t> watched_;
  std::vector<size_t> watched_conditions_;
  Row row_;
  std::vector<Value> values_;
  size_t first_shown_;
  std::vector<Cell> shown_;
  bool doubts_encoding_;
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
