// The exact sum of a key's values.
#include "combine/operation.h"

namespace streamsort {
namespace {

// A sum that one float cannot hold exactly goes out as several, which add up to it.
void write_partial(std::span<const Tally> totals, Results& results) {
  if (!totals[0].floating()) {
    results.add_number(totals[0]);
    return;
  }
  Decimal rest = totals[0].value();
  do {
    Tally part;
    part.set(rest, true);
    results.add_number(part);
    rest = rest + -Decimal(rest.to_double());
  } while (!rest.zero());
}

}  // namespace

const Operation kSum = {
    .name = "sum",
    .summary = "the sum of the values",
    .accumulators = {&kAdd},
    .recombine = Recombine::as_is,
    .write_partial = write_partial,
};

}  // namespace streamsort
