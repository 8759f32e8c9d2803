// The least of a key's values.
#include "combine/operation.h"

namespace streamsort {

const Operation kMin = {
    .name = "min",
    .summary = "the least value",
    .accumulators = {&kKeepLeast},
    .recombine = Recombine::as_is,
};

}  // namespace streamsort
