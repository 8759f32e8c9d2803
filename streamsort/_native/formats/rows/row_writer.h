// Writes a table's results as CSV, TSV or JSON Lines. Whatever a cell holds, it stays one cell.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "columns/cell.h"
#include "columns/numbers.h"
#include "formats/scanner.h"

namespace streamsort {

struct RowWriter {
  enum class Style { csv, tsv, jsonl };

  Style style;
  char separator;
  std::vector<std::string> names;
  DecimalMark decimal_mark = DecimalMark::unstated;
  // The cells come from another format, so they may hold what this one gives a meaning to.
  bool is_converted = false;
  Quotes quotes = Quotes::none;  // of TSV, which is written as it was read

  // There is a cell for each name.
  void write(std::span<const Cell> cells, Bytes& out) const;
  // Empty for JSON, whose rows hold the names.
  Bytes header() const;

 private:
  void append_delimited(const Cell& cell, Bytes& out) const;
  void append_csv(View text, bool is_formula, Bytes& out) const;
  void append_json(const Cell& cell, Bytes& out) const;
};

}  // namespace streamsort
