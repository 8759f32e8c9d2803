// Joined rows as a table's format, whose chunks are the blocks that a join gives.
#pragma once

#include "formats/rows/row_reader.h"
#include "join/pairing.h"

namespace streamsort {

struct JoinedCell {
  // The cells that a row carries are counted from the left side's first, through the right's.
  std::optional<size_t> usual;
  std::optional<size_t> without_left;  // for a right row that has no partner
  bool is_change = false;              // a diff's word for what became of the row
};

// With no right width, rows are only the left side's. Its last cell may be the row as it came.
std::shared_ptr<RowReader> joined_reader(size_t left_width, std::optional<size_t> right_width,
                                         bool carries_row, std::vector<JoinedCell> cells);

// The arrival of each side's row, or zero if it has none.
std::pair<uint64_t, uint64_t> arrivals_in(const Frame& joined, size_t left_width, bool has_right);

}  // namespace streamsort
