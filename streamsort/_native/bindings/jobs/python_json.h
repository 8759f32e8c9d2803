// The common values of JSON, just as Python's `json` writes and reads them by default.
//
// Whatever is unusual or wrong is declined, and left to `json` itself: subclasses, integers past 64
// bits, numbers that are not finite, keys that are not text, deep nesting and extra spaces.
#pragma once

#include "bindings/bindings.h"

namespace streamsort {

// False if it declines, and it may then have appended a part. It runs no Python code.
bool append_json(nb::handle value, Bytes& out);
// No object if it declines. `text` must lie in a string that ends in NUL, as a bytes object does.
nb::object parse_json(View text);

}  // namespace streamsort
