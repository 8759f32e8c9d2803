// The one error that input can cause. The core knows the record's offset in its chunk, and Python
// adds the file and the line.
#pragma once

#include <stdexcept>
#include <string>

#include "base/bytes.h"

namespace streamsort {

struct BadRecord : std::runtime_error {
  enum class Cause {
    malformed,
    bad_quoting,
    other_separator,
    no_value,
    not_a_number,
    not_a_time,
    not_utf8,
    bad_key,
    result
  };

  static constexpr size_t kMostQuoted = 256;

  explicit BadRecord(const std::string& message, Cause cause = Cause::malformed, View text = {})
      : std::runtime_error(message), cause(cause), text(text.substr(0, kMostQuoted)) {}

  Cause cause;
  std::string text;   // the start of the value at fault, or the whole key of a bad result
  size_t offset = 0;  // of the record, in its chunk
};

}  // namespace streamsort
