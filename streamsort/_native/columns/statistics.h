// What a column's values have looked like. Whether an answer would mislead depends on all of them,
// so the chunks' statistics are added up, and judged when the input ends.
#pragma once

#include <array>

#include "columns/column.h"

namespace streamsort {

struct Statistics {
  struct Seen {
    size_t count = 0;
    size_t offset = 0;  // of the first one's row, in the chunk
    std::string text;   // of the first one
  };

  // `value` is what the column read from `cell`.
  [[gnu::always_inline]] void note(const Column& column, const Cell& cell, const Value& value,
                                   size_t offset) {
    if (value.kind == Value::Kind::number) {
      count(Likeness::number, cell, offset);
    } else if (!cell.is_missing()) {
      count(likeness_in(column, cell, value), cell, offset);
    }
  }

  std::array<Seen, kLikenesses> by_likeness;
  size_t matches = 0;  // the values that equal, or contain, a condition's constant

 private:
  [[gnu::always_inline]] void count(Likeness likeness, const Cell& cell, size_t offset) {
    Seen& seen = by_likeness[static_cast<size_t>(likeness)];
    if (seen.count++ == 0) [[unlikely]] {
      seen.offset = offset;
      seen.text = cell.text.substr(0, BadRecord::kMostQuoted);
    }
  }

  [[gnu::always_inline]] static Likeness likeness_in(const Column& column, const Cell& cell,
                                                     const Value& value) {
    if (value.kind == Value::Kind::infinity) return Likeness::infinity;
    if (value.is_missing()) return trimmed(cell.text).empty() ? Likeness::blank : Likeness::marker;
    if (value.kind == Value::Kind::time || column.is_period()) {
      return value.time.may_be_compact ? Likeness::compact_time : Likeness::time;
    }
    if (starts_as_words(cell.text)) return Likeness::words;
    return column.reading == Column::Reading::any ? likeness_of_text(cell.text)
                                                  : likeness_of(cell.text, column.decimal_mark);
  }
};

}  // namespace streamsort
