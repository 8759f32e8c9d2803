// Turns a table's sorted frames into one row of packed cells for each group: its keys, and then its
// results. The latest group stays open, since it may go on in the next block.
#pragma once

#include "formats/rows/row_writer.h"
#include "merge/group_totals.h"

namespace streamsort {

class GroupFold {
 public:
  explicit GroupFold(std::shared_ptr<const Aggregation> aggregation);

  // Takes frames until it has about `size` bytes of rows. Returns the offset that it has reached.
  size_t feed(const Block& block, size_t start, size_t size);
  void finish();
  // The rows so far, and how many they are.
  std::pair<Bytes, size_t> take();
  size_t size() const { return rows_.size(); }

 private:
  void close_group();

  std::shared_ptr<const Aggregation> aggregation_;
  std::shared_ptr<RowWriter> writer_ = packed_writer();
  Bytes rows_;
  size_t row_count_ = 0;

  bool is_open_;
  Bytes group_;
  GroupTotals totals_;
  std::vector<Bytes> spellings_;
  std::vector<Cell> cells_;
  Bytes scratch_;
};

}  // namespace streamsort
