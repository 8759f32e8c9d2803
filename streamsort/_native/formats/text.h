// Lines of text, cut into key and value at the nth separator. Any bytes are valid text.
#pragma once

#include <memory>

#include "formats/format.h"

namespace streamsort {

enum class LineEnds {
  exact,  // the terminator only
  crlf,   // a CR before it belongs to the line end
  // And a lone CR ends a line too, as in Hadoop. A final CR counts as one, so a chunk must not
  // stop between a CR and its LF.
  any,
};

// With an empty separator the whole line is the key.
std::shared_ptr<Format> text_format(char terminator, LineEnds ends, std::string separator,
                                    size_t key_fields);

}  // namespace streamsort
