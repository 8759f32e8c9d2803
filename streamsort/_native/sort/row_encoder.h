// The encoder of a table's rows. It keeps those that meet the conditions, and folds their columns
// into one key. A frame's data is the row as it came, or its cells as a writer writes them,
// unless there is an aggregation, or the row is on one side of a join.
//
// An encoder does not change once it is made, so threads share it. What they learn about the input
// comes back as findings.
#pragma once

#include "columns/condition.h"
#include "columns/statistics.h"
#include "combine/aggregation.h"
#include "formats/rows/row_reader.h"
#include "formats/rows/row_writer.h"
#include "join/side.h"
#include "sort/tag.h"

namespace streamsort {

struct BadRow {
  // Not one that may be a piece of another or one of many that are cut wrongly, nor a join's fault.
  bool can_be_skipped() const {
    return cause != BadRecord::Cause::bad_quoting && cause != BadRecord::Cause::other_separator &&
           cause != BadRecord::Cause::bad_key;
  }

  size_t offset;  // in the chunk
  std::string message;
  BadRecord::Cause cause;
  std::string text;
  std::optional<size_t> column;  // the one that could not be read
};

struct Findings {
  size_t arrivals = 0;                   // that the rows took up
  std::optional<size_t> first_good_row;  // its offset
  size_t bad_rows = 0;
  std::optional<BadRow> first_bad_row;  // of those that were skipped
  std::optional<BadRow> fatal_row;      // the one before which it stopped
  std::vector<uint8_t> ever_present;    // for each cell
  std::vector<Statistics> statistics;   // for each watched column
};

struct RowEncoder {
  struct Encoded {
    Block block;
    size_t used;  // bytes of the chunk
    Findings findings;
  };

  // First come the keys and the tag's columns, then those that frames hold, then the conditions',
  // and last any that those are compared with.
  std::vector<Column> columns;
  size_t key_count = 0;
  std::vector<Condition> conditions = {};
  std::vector<size_t> watched = {};  // the columns that need statistics
  std::shared_ptr<const Aggregation> aggregation = {};
  // If set, the key starts with a group of so many columns, as keys/layout.h describes.
  std::optional<size_t> group_size = {};
  bool is_unique = false;       // so no two spellings of a number tie
  bool skips_bad_rows = false;  // but none that casts doubt on the dialect
  bool keeps_comments = true;
  std::shared_ptr<const RowWriter> writer = {};
  std::vector<size_t> in_utf8 = {};  // the columns whose text must be
  bool is_all_utf8 = false;          // or else the whole row is bad
  std::optional<Tag> tag = {};
  std::optional<JoinSide> side = {};

  // Encodes the rows that start `chunk` into a block of about `block_size`. It stops before a
  // bad row that it cannot skip. Rows are numbered from `arrival` on, and a side's by their lines.
  // It throws BadRecord only for a row whose frames are past the limit on their size.
  Encoded encode(const RowReader& reader, PaddedView chunk, uint64_t arrival,
                 size_t block_size) const;
};

}  // namespace streamsort
