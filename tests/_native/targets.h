// A target for each parser in the core: a function that takes any bytes as its input.
// Bad input may be refused; it may not crash, nor break what later stages rely on.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace streamsort {

std::vector<std::string> target_names();
// Aborts if a check fails. Returns a digest of the results, which is the same on every machine.
uint64_t run_target(View name, View input);

}  // namespace streamsort
