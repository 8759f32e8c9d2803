// The square root of a quotient, correctly rounded however many digits its terms have.
#pragma once

#include "base/decimal.h"

namespace streamsort {

// Rounds as Decimal::divided does. `dividend` is not negative, and `divisor` is positive.
Decimal root_of_quotient(const Decimal& dividend, const Decimal& divisor, size_t precision);

}  // namespace streamsort
