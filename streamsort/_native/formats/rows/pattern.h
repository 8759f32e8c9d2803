// Lines that a pattern describes, as nginx's log_format does. A column ends where the text after it
// first comes, and nothing is tried again, so a line takes time in proportion to its length.
#pragma once

#include "formats/rows/row_reader.h"

namespace streamsort {

struct PatternStep {
  enum class Kind {
    nothing,   // for the text before the first column
    text,      // one field
    list,      // which goes on after a comma, or a colon between blanks
    log_time,  // whose zone comes after a blank
    request,   // and then kRequestFields
    entry,     // kLogFields
  };

  Kind kind;
  std::string after;   // the text that ends it, where a space is any run of blanks
  bool is_quoted;      // so it ends at the first quote that is not escaped
  std::string wanted;  // for the message about a line that stops here
};

// Each of `fields` is an index among those of all the steps. So is each vhost that would be lost,
// and a row that has one of those is bad.
std::shared_ptr<RowReader> pattern_reader(char terminator, std::vector<PatternStep> steps,
                                          std::vector<size_t> fields,
                                          std::vector<size_t> unexpected_vhosts = {});

}  // namespace streamsort
