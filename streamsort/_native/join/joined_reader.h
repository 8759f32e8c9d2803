// Joined rows as a table's format, whose chunks are the blocks that a join gives.
#pragma once

#include "formats/rows/row_reader.h"
#include "join/pairing.h"

namespace streamsort {

// A row's cells are those that the left side carries, then the right's, then some spare ones that
// are missing, and last a diff's word for what became of the row.
struct JoinedLayout {
  size_t left_width;
  std::optional<size_t> right_width;  // none if rows are only the left side's
  size_t spare_cells = 0;
  bool carries_row = false;  // as it came, after the left side's cells
  // For a right row that has no partner: a cell to fill, and the cell to fill it from.
  std::vector<std::pair<size_t, size_t>> stand_ins = {};
};

std::shared_ptr<RowReader> joined_reader(JoinedLayout layout);

// The arrival of each side's row, or zero if it has none.
std::pair<uint64_t, uint64_t> arrivals_in(const Frame& joined, size_t left_width, bool has_right);

}  // namespace streamsort
