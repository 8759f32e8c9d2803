// A cell: what one row of a table has in one column, without its quotes and escapes.
#pragma once

#include "base/padded.h"

namespace streamsort {

struct Cell {
  enum class Type : uint8_t {
    absent,  // a member that a row of JSON lacks, which is left out where rows are written whole
    missing,
    field,    // of a format that has no types
    number,   // a field or a string that is known to be one
    string,   // of JSON, or a field that is known to be text
    literal,  // any other value of JSON, as it was written
    result,   // a number that was computed, in plain decimal
  };

  static Cell of_field(PaddedView text) {
    return {text, text.empty() ? Type::missing : Type::field};
  }
  // A member at a time, since one wide copy would stall on the stores that just made them.
  [[gnu::always_inline]] Cell copy() const { return {text.first(text.size()), type}; }
  bool is_missing() const { return type <= Type::missing; }

  PaddedView text = {};
  Type type = Type::missing;
};

}  // namespace streamsort
