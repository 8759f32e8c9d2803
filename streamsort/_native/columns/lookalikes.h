// What a person would take a cell for. Some text would be read as an amount or a date, and would be
// out of order as text.
#pragma once

#include "columns/numbers.h"

namespace streamsort {

enum class Likeness {
  number,
  infinity,
  time,
  compact_time,  // a Unix time that also spells a date and an hour, such as 2026110314
  near_time,     // it starts as an ISO date, but is no time: 2026-07-01 10:00 BST
  words,         // ordinary text
  blank,
  marker,       // NA
  unclear,      // 12B, which may be a size or a seat
  clock,        // 10:30, which is in order as text among others of its width
  short_clock,  // 9:30
  long_clock,   // 100:30:00
  separated,    // a number but for its marks: 1,5 or 1,234.5
  amount,       // $9.50 or 12%
  measure,      // 950ms or 9K
  quoted,       // "12", where quotes are data
  date,         // 11/3/2026, Sep 1 2009 or 9:30 PM
};
constexpr size_t kLikenesses = static_cast<size_t>(Likeness::date) + 1;

Likeness likeness_of(PaddedView text, DecimalMark mark);
// The same, for what is known to be no number and no ISO time.
Likeness likeness_of_text(PaddedView text);
// A shortcut, which knows most words by their first two letters.
bool starts_as_words(View text);

// Blanks, NA, N/A, #N/A, NaN, None, null, \N or -, in any case, or MySQL's date of zeros.
bool is_missing_marker(View text);

}  // namespace streamsort
