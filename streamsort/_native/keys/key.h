// A record's key as an order sees it. The three views are one, unless the key had quotes.
#pragma once

#include "base/padded.h"

namespace streamsort {

struct Key {
  static Key as_written(PaddedView written) { return {written, written, written}; }

  PaddedView text;
  // The text, with a stand-in for each byte that looks like the end of a field but is not.
  PaddedView outline;
  // Sorts as the text does, and is equal only for keys that also have the same outline.
  PaddedView identity;
};

}  // namespace streamsort
