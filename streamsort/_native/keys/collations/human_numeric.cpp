// GNU's -h: by sign, then by unit, and only then by the number, so 2000K comes before 1M.
#include "keys/collation.h"
#include "keys/numerals.h"

namespace streamsort {
namespace {

// 1 for K, 2 for M and so on, and 0 for what is not a unit.
int power_of(char unit) {
  const size_t found = View("KMGTPEZY").find(unit == 'k' ? 'K' : unit);
  return found == View::npos ? 0 : static_cast<int>(found) + 1;
}

void append(PaddedView text, uint64_t seed, Bytes& out) {
  take_while(text, is_blank);
  View rest = text;
  const Numeral numeral = take_numeral(rest);
  const int power = numeral.zero() || rest.empty() ? 0 : power_of(rest[0]);
  out.push(static_cast<uint8_t>(kZeroMark + (numeral.negative ? -power : power)));
  kGnuNumeric.append(text, seed, out);
}

}  // namespace

const Collation kHumanNumeric = {
    .name = "human-numeric",
    .append = append,
    .letter = "h",
    .option = "human-numeric-sort",
    .help = "compare sizes like 2K and 1G",
    .exclusive = true,
};

}  // namespace streamsort
