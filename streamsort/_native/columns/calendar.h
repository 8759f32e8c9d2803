// The English names of months and days, whole or as their first three letters, in any case.
#pragma once

#include <span>

#include "base/ascii.h"

namespace streamsort {

constexpr View kMonths[] = {"JANUARY", "FEBRUARY", "MARCH",     "APRIL",   "MAY",      "JUNE",
                            "JULY",    "AUGUST",   "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER"};
constexpr View kWeekdays[] = {"MONDAY", "TUESDAY",  "WEDNESDAY", "THURSDAY",
                              "FRIDAY", "SATURDAY", "SUNDAY"};

// Counts from 1, and gives 0 for a word of letters that is not among the names.
inline int number_of_name(View word, std::span<const View> names) {
  constexpr size_t kShortest = 3;
  if (word.size() < kShortest) return 0;
  const auto initials = [](View name) {
    return (name[0] << 16 | name[1] << 8 | name[2]) & ~0x202020;
  };
  for (size_t i = 0; i < names.size(); ++i) {
    if (initials(word) != initials(names[i])) continue;
    const View rest = word.substr(kShortest);
    return equal_in_any_case(rest, names[i].substr(kShortest, rest.size()))
               ? static_cast<int>(i) + 1
               : 0;
  }
  return 0;
}

}  // namespace streamsort
