// GNU's -M: the first three letters of an English month, in any case. Anything else comes first.
#include <string>

#include "base/ascii.h"
#include "keys/collation.h"

namespace streamsort {
namespace {

constexpr View kNames[] = {"JAN", "FEB", "MAR", "APR", "MAY", "JUN",
                           "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"};

void append(PaddedView text, uint64_t /*seed*/, Bytes& out) {
  take_while(text, is_blank);
  std::string name(text.substr(0, 3));
  for (char& c : name) c = to_upper(c);
  const View* found = std::find(std::begin(kNames), std::end(kNames), name);
  out.push(found == std::end(kNames) ? 0 : found - kNames + 1);
}

}  // namespace

const Collation kMonth = {
    .name = "month",
    .append = append,
    .letter = "M",
    .option = "month-sort",
    .help = "compare month names",
    .exclusive = true,
};

}  // namespace streamsort
