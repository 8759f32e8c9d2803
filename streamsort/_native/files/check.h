// Whether the lines of a stretch, and the one line that follows them, are in order.
#pragma once

#include <string>

#include "files/joined_files.h"
#include "sort/encoder.h"

namespace streamsort {

struct Checked {
  // The first line that is out of order.
  std::optional<std::string> descent;
  uint64_t lines = 0;  // before that one, or else in the stretch
  uint64_t size = 0;   // of the stretch's lines
};

// If `strict`, a key that repeats is out of order too.
Checked check_stretch(const JoinedFiles& files, uint64_t start, uint64_t end,
                      const Encoder& encoder, bool strict);

}  // namespace streamsort
