// KeyFieldBasedComparator's `n`: the number that starts the field, with no blanks skipped.
#include "keys/collation.h"
#include "keys/numerals.h"

namespace streamsort {
namespace {

void append(PaddedView text, uint64_t /*seed*/, Bytes& out) {
  if (!append_short_numeral(text, out)) append_numeral(take_numeral(text), out);
}

}  // namespace

const Collation kHadoopNumeric = {.name = "hadoop-numeric", .append = append};

}  // namespace streamsort
