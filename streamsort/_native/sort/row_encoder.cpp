#include "sort/row_encoder.h"

#include "base/utf8.h"

namespace streamsort {
namespace {

// A column, with where its cell and its value are for every row of one call.
struct Slot {
  [[gnu::always_inline]] const Value& read() const {
    column->read(*cell, *value);
    return *value;
  }

  const Column* column;
  const Cell* cell;
  Value* value;
  Statistics* statistics = nullptr;  // if it is watched
};

[[gnu::always_inline]] inline size_t lines_in(PaddedView row) {
  const bool is_one = !holds_any(row.first(row.size() - 1), row.back());
  return is_one ? 1 : std::ranges::count(row, row.back());
}

// One call of the encoder, with the scratch space that it needs.
class Pass {
 public:
  Pass(const RowEncoder& encoder, const RowReader& reader, PaddedView chunk,
       RowEncoder::Encoded& out)
      : encoder_(encoder),
        reader_(reader),
        chunk_(chunk),
        out_(out),
        row_(reader.cell_count(), chunk),
        values_(encoder.columns.size()),
        doubts_encoding_((encoder.is_all_utf8 || !encoder.in_utf8.empty()) &&
                         !(reader.reads_text() && is_utf8(chunk, false))) {
    for (const Column& column : encoder.columns) {
      slots_.push_back({&column, &row_.cells.at(column.cell), &values_[slots_.size()]});
    }
    const size_t others = std::ranges::count_if(encoder.conditions, &Condition::is_on_two_columns);
    const size_t first_condition = slots_.size() - others - encoder.conditions.size();
    const size_t tag_end = encoder.key_count + (encoder.tag ? encoder.tag->column_count : 0);
    const size_t first_shown = encoder.writer || encoder.side ? tag_end : first_condition;
    read_ = std::span(slots_).first(first_shown);
    shown_ = std::span(slots_).first(first_condition).subspan(first_shown);
    tested_ = std::span(slots_).subspan(first_condition, encoder.conditions.size());
    cells_.resize(shown_.size());
    out_.findings.statistics.resize(encoder.watched.size());
    for (size_t i = 0; i < encoder.watched.size(); ++i) {
      Slot& slot = slots_.at(encoder.watched[i]);
      slot.statistics = &out_.findings.statistics[i];
      if (encoder.watched[i] < first_condition) watched_.push_back(slot);
    }
  }

  void run(uint64_t first_arrival, size_t block_size) {
    uint64_t arrival = first_arrival;
    while (out_.used < chunk_.size() && (out_.block.empty() || out_.block.weight() < block_size)) {
      const Outcome outcome = read_row(chunk_.after(out_.used));
      if (outcome == Outcome::kept) {
        add_row(arrival);
      } else if (outcome == Outcome::last) {
        add_last(arrival);
      } else if (outcome == Outcome::fatal) {
        break;
      }
      out_.used = end_of(row_.whole) - chunk_.data();
      arrival += encoder_.side ? lines_in(row_.whole) : 1;
    }
    out_.findings.arrivals = arrival - first_arrival;
    out_.findings.ever_present = std::move(row_.ever_present);
  }

 private:
  enum class Outcome { kept, dropped, last, fatal };

  [[gnu::always_inline]] Outcome read_row(PaddedView input) {
    try {
      current_ = nullptr;
      const Row::Kind kind = reader_.read(input, row_);
      if (kind != Row::Kind::data) [[unlikely]] {
        if (const auto outcome = outcome_without_values(kind)) return *outcome;
      }
      const bool is_kept = tested_.empty() || meets_conditions();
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
    const bool is_comment = kind == Row::Kind::comment;
    const bool needs_a_group =
        encoder_.aggregation || encoder_.side || encoder_.group_size.value_or(0) > 0 ||
        (encoder_.tag && encoder_.tag->column_count > 0) || (encoder_.is_unique && !is_comment);
    if (needs_a_group || !tested_.empty() || kind == Row::Kind::repeat) return Outcome::dropped;
    if (encoder_.writer)
      return kind == Row::Kind::empty ? std::nullopt : std::optional(Outcome::dropped);
    return is_comment && !encoder_.keeps_comments ? Outcome::dropped : Outcome::last;
  }

  // A row that fails one condition need not be good for the next. But one that takes any cell is
  // still tried, so that its statistics do not depend on the order of the conditions.
  bool meets_conditions() {
    bool meets_all = true;
    const Condition* condition = encoder_.conditions.data();
    const Slot* next_other = tested_.data() + tested_.size();
    for (const Slot& slot : tested_) {
      const Slot* const other = condition->is_on_two_columns() ? next_other++ : nullptr;
      if (meets_all || (slot.statistics && slot.column->takes_text())) {
        const Value& value = (current_ = &slot)->read();
        const bool matches = other ? condition->matches(value, (current_ = other)->read(), scratch_)
                                   : condition->matches(value, scratch_);
        meets_all = meets_all && matches != condition->is_negated();
        if (slot.statistics) {
          note(slot);
          slot.statistics->matches += matches;
        }
        if (other && other->statistics) note(*other);
      }
      ++condition;
    }
    return meets_all;
  }

  [[gnu::always_inline]] void read_columns() {
    for (const Slot& slot : read_) (current_ = &slot)->read();
    if (encoder_.side && encoder_.side->needs_keys) require_keys();
    Cell* cell = cells_.data();
    for (const Slot& slot : shown_) {
      current_ = &slot;
      slot.column->show(*slot.cell, *slot.value, *cell++);
    }
    if (doubts_encoding_) [[unlikely]]
      require_utf8();
  }

  void require_keys() {
    for (const Slot& key : read_) {
      current_ = &key;
      if (key.value->is_missing()) {
        throw BadRecord("is missing, so the row has no key", BadRecord::Cause::no_value,
                        key.cell->text);
      }
    }
  }

  void require_utf8() {
    current_ = nullptr;
    if (encoder_.is_all_utf8 && !is_utf8(row_.whole, false)) {
      throw BadRecord("the row is not UTF-8", BadRecord::Cause::not_utf8);
    }
    for (const size_t index : encoder_.in_utf8) {
      current_ = &slots_[index];
      const Cell& cell = *current_->cell;
      const bool may_escape_half_a_pair = cell.type == Cell::Type::string;
      if (!is_utf8(cell.text, may_escape_half_a_pair)) {
        throw BadRecord("is not UTF-8", BadRecord::Cause::not_utf8, cell.text);
      }
    }
  }

  [[gnu::always_inline]] void note(const Slot& slot) {
    slot.statistics->note(*slot.column, *slot.cell, *slot.value, out_.used);
  }

  [[gnu::always_inline]] void add_row(uint64_t arrival) {
    for (const Slot& slot : watched_) note(slot);
    if (encoder_.aggregation) {
      encoder_.aggregation->add_row(values_, arrival, out_.block);
      return;
    }
    if (encoder_.side) {
      const std::span keys(encoder_.columns.data(), encoder_.key_count);
      encoder_.side->add_row(keys, values_, cells_, row_.whole, arrival, out_.block);
      return;
    }
    Bytes& frame = out_.block.open_frame();
    append_key(frame);
    const size_t key_end = frame.size();
    append_tag(arrival, frame);
    const size_t tag_end = frame.size();
    if (encoder_.writer) {
      encoder_.writer->write(cells_, frame, scratch_);
    } else {
      copy_padded(frame.extend(row_.whole.size()), row_.whole);
    }
    out_.block.close_frame(key_end, tag_end);
  }

  [[gnu::always_inline]] void append_key(Bytes& out) {
    std::span<const Slot> keys = read_.first(encoder_.key_count);
    if (encoder_.group_size) {
      scratch_.clear();
      for (const Slot& key : keys.first(*encoder_.group_size)) {
        key.column->append_identity(*key.value, scratch_);
      }
      append_terminated(scratch_.view(), out);
      keys = keys.subspan(*encoder_.group_size);
    }
    for (const Slot& key : keys) {
      if (encoder_.is_unique) {
        key.column->append_identity(*key.value, out);
      } else {
        key.column->append_order(*key.value, out);
      }
    }
  }

  [[gnu::always_inline]] void append_tag(uint64_t arrival, Bytes& out) {
    if (!encoder_.tag) return;
    const size_t start = encoder_.key_count;
    encoder_.tag->append(std::span(encoder_.columns).subspan(start),
                         std::span(values_).subspan(start), arrival, out, scratch_);
  }

  // A comment or an empty row.
  void add_last(uint64_t arrival) {
    Bytes& frame = out_.block.open_frame();
    if (encoder_.group_size) append_terminated({}, frame);
    frame.push(Column::kPastAll);
    if (encoder_.is_unique) frame.push_big_endian(arrival, sizeof arrival);
    const size_t key_end = frame.size();
    append_tag(arrival, frame);
    const size_t tag_end = frame.size();
    frame.append(row_.whole);
    out_.block.close_frame(key_end, tag_end);
  }

  Outcome note_bad_row(const BadRecord& error) {
    BadRow bad{out_.used, error.what(), error.cause, error.text, std::nullopt};
    if (current_) bad.column = current_ - slots_.data();
    if (!encoder_.skips_bad_rows || !bad.can_be_skipped()) {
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
  Row row_;
  std::vector<Value> values_;
  bool doubts_encoding_;
  std::vector<Slot> slots_;
  std::span<const Slot> read_;  // keys, and the aggregates' columns
  std::span<const Slot> shown_;
  std::span<const Slot> tested_;
  std::vector<Slot> watched_;  // of the first two kinds
  const Slot* current_ = nullptr;
  std::vector<Cell> cells_;  // for the writer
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
