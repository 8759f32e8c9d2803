// Rows of CSV as records: a key is cut from a row as from a line of text, but never inside quotes,
// and it sorts without them. A row with no quotes or escapes is read just as a line is.
#pragma once

#include <memory>

#include "formats/format.h"
#include "formats/scanner.h"

namespace streamsort {

// `separator` ends the key's fields, as for `text_format`. It need not be the dialect's.
std::shared_ptr<Format> csv_format(Dialect dialect, std::string separator, size_t key_fields);

}  // namespace streamsort
