// How many records a key has. Their values are not read.
#include "combine/operation.h"

namespace streamsort {
namespace {

bool read_one(const Format&, const Record&, std::span<Tally> tallies) {
  tallies[0].set(1);
  return true;
}

}  // namespace

const Operation kCount = {
    .name = "count",
    .summary = "the number of records",
    .accumulators = {&kAdd},
    .recombine = Recombine::never,
    .why_not = "a second run would count the counts; emit 1 as the value and combine with sum",
    .needs_numbers = false,
    .read = read_one,
};

}  // namespace streamsort
