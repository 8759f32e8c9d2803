// CSV rows: lines of text in which a field may be quoted, as in RFC 4180.
//
// A quote opens a field only at the field's start, and is data anywhere else. Between quotes, line
// ends and separators are data, and two quotes stand for one. A row with no quoted field is read
// just as a line of text is.
#pragma once

#include <memory>

#include "formats/format.h"

namespace streamsort {

// A field ends at any byte of `delimiters`. The other settings are those of `text_format`.
std::shared_ptr<Format> csv_format(std::string delimiters, char terminator, std::string separator,
                                   size_t key_fields);

}  // namespace streamsort
