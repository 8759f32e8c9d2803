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
  explicit JoinedReader(JoinedLayout layout)
      : layout_(std::move(layout)), width_(layout_.left_width + layout_.right_width.value_or(0)) {
    added_.append("added");
    changed_.append("changed");
    removed_.append("removed");
  }

  size_t cell_count() const override { return width_ + layout_.spare_cells + 1; }
  bool reads_text() const override { return false; }

  Row::Kind read(PaddedView input, Row& row) const override {
    const Frame frame(input.data());
    const char* at = frame.data().data();
    if (*at == JoinFault::kMark) [[unlikely]] {
      row.whole = frame.whole();
      throw BadRecord("the keys are in doubt", BadRecord::Cause::bad_key);
    }
    const std::span cells(row.cells);
    const std::span lefts = cells.first(layout_.left_width);
    const std::span rights = cells.first(width_).subspan(layout_.left_width);
    const bool has_left = take_side(at, lefts);
    const bool has_right = layout_.right_width && take_side(at, rights);
    row.whole = layout_.carries_row ? take_packed(at).text : frame.whole();
    std::ranges::fill(cells.subspan(width_, layout_.spare_cells), Cell());
    if (!has_left) {
      for (const auto& [to, from] : layout_.stand_ins) cells[to] = cells[from];
    }
    cells.back() = {(!has_left   ? removed_
                     : has_right ? changed_
                                 : added_)
                        .view(),
                    Cell::Type::string};
    return Row::Kind::data;
  }

 private:
  JoinedLayout layout_;
  size_t width_;
  Bytes added_, changed_, removed_;
};

}  // namespace

std::shared_ptr<RowReader> joined_reader(JoinedLayout layout) {
  return std::make_shared<JoinedReader>(std::move(layout));
}

std::pair<uint64_t, uint64_t> arrivals_in(const Frame& joined, size_t left_width, bool has_right) {
  const char* at = joined.data().data();
  const uint64_t left = take_arrival(at);
  for (size_t cell = 0; left != 0 && cell < left_width; ++cell) take_packed(at);
  return {left, has_right ? take_arrival(at) : 0};
}

}  // namespace streamsort
