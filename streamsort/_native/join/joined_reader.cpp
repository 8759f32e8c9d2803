#include "join/joined_reader.h"

namespace streamsort {
namespace {

// False if the side has no row, and then its cells are missing.
[[gnu::always_inline]] inline bool take_side(const char*& at, std::span<Cell> cells) {
  const bool has_row = !take_packed(at).is_missing();
  if (has_row) {
    for (Cell& cell : cells) cell = take_packed(at);
  } else {
    std::ranges::fill(cells, Cell());
  }
  return has_row;
}

class JoinedReader final : public RowReader {
 public:
  JoinedReader(size_t left_width, std::optional<size_t> right_width, bool carries_row,
               const std::vector<JoinedCell>& cells)
      : left_width_(left_width),
        width_(left_width + right_width.value_or(0)),
        has_right_(right_width.has_value()),
        carries_row_(carries_row) {
    for (const JoinedCell& cell : cells) {
      const size_t otherwise = cell.is_change ? change_field() : missing_field();
      usual_.push_back(cell.usual.value_or(otherwise));
      without_left_.push_back(cell.without_left.value_or(otherwise));
    }
    added_.append("added");
    changed_.append("changed");
    removed_.append("removed");
  }

  size_t cell_count() const override { return usual_.size(); }
  bool reads_text() const override { return false; }

  Row::Kind read(PaddedView input, Row& row) const override {
    const Frame frame(input.data());
    row.whole = frame.whole();
    const char* at = frame.data().data();
    if (*at == JoinFault::kMark)
      throw BadRecord("the keys are in doubt", BadRecord::Cause::bad_key);
    row.fields.resize(change_field() + 1);
    const std::span fields(row.fields.data(), width_);
    const bool has_left = take_side(at, fields.first(left_width_));
    const bool has_right = has_right_ && take_side(at, fields.subspan(left_width_));
    if (carries_row_) row.whole = take_packed(at).text;
    const Bytes& change = !has_left ? removed_ : has_right ? changed_ : added_;
    row.fields[change_field()] = {change.view(), Cell::Type::string};
    Cell* cell = row.cells.data();
    for (const size_t field : has_left ? usual_ : without_left_) {
      // A member at a time, since one wide copy would stall on the stores that just made them.
      const Cell& from = row.fields[field];
      *cell++ = {from.text.first(from.text.size()), from.type};
    }
    return Row::Kind::data;
  }

 private:
  size_t missing_field() const { return width_; }
  size_t change_field() const { return width_ + 1; }

  size_t left_width_;
  size_t width_;
  bool has_right_;
  bool carries_row_;
  std::vector<size_t> usual_, without_left_;
  Bytes added_, changed_, removed_;
};

}  // namespace

std::shared_ptr<RowReader> joined_reader(size_t left_width, std::optional<size_t> right_width,
                                         bool carries_row, std::vector<JoinedCell> cells) {
  return std::make_shared<JoinedReader>(left_width, right_width, carries_row, cells);
}

std::pair<uint64_t, uint64_t> arrivals_in(const Frame& joined, size_t left_width, bool has_right) {
  const char* at = joined.data().data();
  const uint64_t left = take_arrival(at);
  for (size_t cell = 0; left != 0 && cell < left_width; ++cell) take_packed(at);
  return {left, has_right ? take_arrival(at) : 0};
}

}  // namespace streamsort
