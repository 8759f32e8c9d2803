// Plain byte order, which is the default.
#include "keys/collation.h"

namespace streamsort {
namespace {

void append(PaddedView text, uint64_t /*seed*/, Bytes& out) { append_terminated(text, out); }

}  // namespace

const Collation kByteOrder = {.name = "bytes", .append = append};

}  // namespace streamsort
