// How a row's cells are written. Whatever a cell holds, it stays one cell.
//
// A writer has no state that changes, so threads share it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "columns/cell.h"
#include "columns/numbers.h"
#include "formats/scanner.h"

namespace streamsort {

class RowWriter {
 public:
  virtual ~RowWriter() = default;

  virtual void write(std::span<const Cell> cells, Bytes& out, Bytes& scratch) const = 0;
  // Whether the cells' text must be UTF-8.
  virtual bool needs_utf8() const { return false; }
};

// Which text gets an apostrophe in front, so that a spreadsheet does not run it.
enum class Formulas { keep, guard_equals, guard_all };

// With no quotes, a field gets them all the same if it holds the separator or a line end.
// `formulas` has one for each cell.
std::shared_ptr<RowWriter> delimited_writer(char separator, Quotes quotes, DecimalMark mark,
                                            std::vector<Formulas> formulas);
std::shared_ptr<RowWriter> json_writer(const std::vector<std::string>& names, DecimalMark mark);
// For a later stage, which reads them back with `packed_reader`.
std::shared_ptr<RowWriter> packed_writer();

}  // namespace streamsort
