// The English names of months and days, whole or as their first three letters, in any case.
#pragma once

#include <span>

#include "base/ascii.h"

namespace streamsort {

constexpr View kMonths[] = {"JANUARY", "FEBRUARY", "MARCH",     "APRIL",   "MAY",      "JUNE",
                            "JULY",    "AUGUST",   "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER"};
constexpr View kWeekdays[] = {"MONDAY", "TUESDAY",  "WEDNESDAY", "THURSDAY",
                              "FRIDAY", "SATURDAY", "SUNDAY"};

// Counts from 1, and gives 0 for a word that is not among the names.
inline int number_of_name(View word, std::span<const View> names) {
  constexpr size_t kShortest = 3;
  if (word.size() < kShortest) return 0;
  for (size_t i = 0; i < names.size(); ++i) {
    if (equal_in_any_case(word, names[i].substr(0, word.size()))) return static_cast<int>(i) + 1;
  }
  return 0;
}

}  // namespace streamsort
