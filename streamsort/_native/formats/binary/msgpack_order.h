// The order of MessagePack values. Every spelling of one value has the same encoding.
#pragma once

#include "base/memory.h"

namespace streamsort::msgpack {

// Appends bytes that order a well-formed object by its type and then its value.
void append_key(PaddedView object, Bytes& out);

}  // namespace streamsort::msgpack
