// GNU's -n: a decimal number of any length, after any blanks. Anything else counts as zero.
#include <string>

#include "keys/collation.h"
#include "keys/numerals.h"

namespace streamsort {
namespace {

// GNU sort on x86 takes this byte for a thousands separator in the C locale.
constexpr char kThousands = '\x80';

std::string without_thousands_separators(View text) {
  std::string joined(take(text, '-') ? "-0" : "0");
  for (const char c : take_while(text, [](char c) { return is_digit(c) || c == kThousands; })) {
    if (is_digit(c)) joined += c;
  }
  return joined.append(text);
}

void append(PaddedView text, uint64_t /*seed*/, Bytes& out) {
  take_while(text, is_blank);
  const size_t start = out.size();
  if (const size_t size = append_short_numeral(text, out)) {
    if (!text.after(size).starts_with(kThousands)) return;
    out.truncate(start);
  }
  View rest = text;
  const Numeral numeral = take_numeral(rest);
  if (!rest.starts_with(kThousands)) {
    append_numeral(numeral, out);
    return;
  }
  const std::string joined = without_thousands_separators(text);
  rest = joined;
  append_numeral(take_numeral(rest), out);
}

}  // namespace

const Collation kGnuNumeric = {
    .name = "numeric",
    .append = append,
    .letter = "n",
    .option = "numeric-sort",
    .help = "compare decimal numbers",
    .exclusive = true,
};

}  // namespace streamsort
