// A table's format: where a row ends, and what it has in the cells that are wanted. No other cell
// is decoded.
//
// A reader has no state that changes, so threads share it. Its input holds whole rows, as the
// matching Format measured them, so a line end follows each and any quoting is sound.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/bad_record.h"
#include "base/memory.h"
#include "columns/cell.h"

namespace streamsort {

// One is reused for all the rows of a chunk.
struct Row {
  enum class Kind {
    data,
    empty,   // nothing but separators and blanks
    repeat,  // a later copy of the header or of a line above it, as `cat` leaves
  };

  Row(size_t cell_count, View chunk)
      : cells(cell_count),
        decoded(cell_count),
        ever_present(cell_count),
        chunk_has_quotes(chunk.find('"') != View::npos) {}

  PaddedView whole;  // as written, with its line end
  std::vector<Cell> cells;
  std::vector<Bytes> decoded;         // the text of cells that had escapes
  std::vector<uint8_t> ever_present;  // in JSON, whether any row so far had the member
  bool chunk_has_quotes;

  // Scratch space for the readers.
  std::vector<uint32_t> field_starts;
  std::vector<PaddedView> members;
  Bytes member_name;
};

class RowReader {
 public:
  virtual ~RowReader() = default;

  virtual size_t cell_count() const = 0;
  // Reads the row that starts `input`. If that is bad, it sets `row.whole` and throws BadRecord.
  virtual Row::Kind read(PaddedView input, Row& row) const = 0;
};

// CSV, or without quotes TSV.
struct Delimited {
  char separator;
  char terminator;
  bool has_quotes;
  std::vector<size_t> fields;  // for each cell, counting from 0
  std::string header = {};     // without its line end, if there is one
  size_t most_fields = SIZE_MAX;
  std::string preamble = {};  // the comments and titles above the header
  bool has_spaces = false;    // a space after a separator belongs to it
};

std::shared_ptr<RowReader> delimited_reader(Delimited layout);
// Each name is a member, or else a path. No two are the same.
std::shared_ptr<RowReader> json_reader(char terminator, const std::vector<std::string>& names);
// Each field is an index in kLogFields.
std::shared_ptr<RowReader> log_reader(char terminator, std::vector<size_t> fields);

constexpr const char* kLogFields[] = {"host",     "user",   "time",  "method",   "path",
                                      "protocol", "status", "bytes", "referrer", "agent"};

inline bool is_line_end(char c) { return c == '\r' || c == '\n'; }

// A file whose first line end is a lone CR may not mean it, and one row would then take in many.
[[noreturn]] inline void refuse_mixed_line_ends() {
  throw BadRecord("the first line ends in CR alone, but later ones do not");
}

// Sets `row.whole` to end at `line_end`, and returns it without its line end.
inline PaddedView cut_line(PaddedView input, size_t line_end, Row& row) {
  row.whole = input.first(line_end + 1);
  while (line_end > 0 && is_line_end(input[line_end - 1])) --line_end;
  return input.first(line_end);
}

}  // namespace streamsort
