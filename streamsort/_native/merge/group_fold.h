// Turns a table's sorted frames into one row of results for each group. The latest group stays
// open, since it may go on in the next block.
#pragma once

#include "formats/rows/row_writer.h"
#include "merge/group_totals.h"
#include "sort/encoder.h"

namespace streamsort {

class GroupFold {
 public:
  // With a `group_size`, results get a key for ranking: a group of so many columns, and then the
  // rank of the first aggregate. They come in key order, so that order settles ties.
  GroupFold(std::shared_ptr<const Aggregation> aggregation, RowWriter writer,
            std::optional<size_t> group_size, Rank rank, size_t block_size);

  std::vector<Block> feed(const Block& block);
  std::vector<Block> finish();

 private:
  void close_group();
  void append_rank(const Cell& result);

  std::shared_ptr<const Aggregation> aggregation_;
  RowWriter writer_;
  std::optional<size_t> group_size_;
  std::optional<Column> rank_order_;
  BlockList out_;

  bool is_open_;
  Bytes group_;
  GroupTotals totals_;
  std::vector<Bytes> spellings_;
  std::vector<Cell> cells_;
  Value ranked_;
  Bytes key_;
  Bytes row_;
};

}  // namespace streamsort
