// The greatest of a key's values.
#include "combine/operation.h"

namespace streamsort {

const Operation kMax = {
    .name = "max",
    .summary = "the greatest value",
    .accumulators = {&kKeepGreatest},
    .recombine = Recombine::as_is,
};

}  // namespace streamsort
