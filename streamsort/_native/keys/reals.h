// Binary and decimal numbers of any size, as bytes that compare by exact value among each other.
//
// The nearest double comes first, which settles nearly every comparison. A mark then says on which
// side of it the number lies, and only if they differ do the number's decimal digits follow.
#pragma once

#include "base/decimal.h"
#include "base/memory.h"

namespace streamsort {

// `value` is not NaN.
void append_real(double value, Bytes& out);
void append_real(int64_t value, Bytes& out);
void append_real(const Decimal& value, Bytes& out);

}  // namespace streamsort
