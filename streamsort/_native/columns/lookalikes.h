// Text that a person would read as an amount or a date, and that would be out of order as text.
#pragma once

#include "base/bytes.h"

namespace streamsort {

enum class Likeness {
  words,      // ordinary text
  harmless,   // it says nothing about its column: a marker like NA, or a date like 2026-11-03
  separated,  // a number but for its marks: 1,5 or 1,234.5
  amount,     // $9.50 or 12%
  quoted,     // "12", in a format whose quotes are data
  date,       // 11/3/2026 or Sep 1 2009
};

// `text` is not a number.
Likeness likeness_of(View text);

// Blanks, NA, N/A, #N/A, NaN, None, null, \N or -, in any case.
bool is_missing_marker(View text);

}  // namespace streamsort
