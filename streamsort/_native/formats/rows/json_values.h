// What a cell is in JSON. That is always valid, whatever JSON the cell came from.
#pragma once

#include "base/ascii.h"
#include "columns/cell.h"
#include "columns/numbers.h"

namespace streamsort {

struct JsonValue {
  enum class Kind { null, string, other };

  Kind kind;
  PaddedView text = {};  // of a string, without quotes and escapes; of any other, as it is written
};

// The text may lie in `scratch`.
JsonValue any_json_value(const Cell& cell, DecimalMark mark, Bytes& scratch);

// The same, with shortcuts for words and for counts.
[[gnu::always_inline]] inline JsonValue json_value(const Cell& cell, DecimalMark mark,
                                                   Bytes& scratch) {
  if (cell.type == Cell::Type::field) {
    if (cell.text[0] > '9') return {JsonValue::Kind::string, cell.text};
    if (!ShortDigits::of_count(cell.text).empty()) return {JsonValue::Kind::other, cell.text};
  }
  return any_json_value(cell, mark, scratch);
}

}  // namespace streamsort
