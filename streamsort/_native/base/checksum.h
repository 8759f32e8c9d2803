// A checksum that tells whether bytes have changed by accident. It is not for storage, so it may
// change from one release to the next.
#pragma once

#include "base/bytes.h"

namespace streamsort {

uint64_t checksum(View bytes, uint64_t seed);

}  // namespace streamsort
