// What kinds of value a column has held. Whether its order is a misleading one depends on all of
// its values, so the chunks' censuses are added up, and judged when the input ends.
#pragma once

#include <optional>

#include "columns/column.h"

namespace streamsort {

struct Census {
  struct Sample {
    size_t offset;  // of its row, in the chunk
    std::string text;
    Likeness likeness;
  };

  [[gnu::always_inline]] void note(const Value& value, size_t offset) {
    if (value.kind == Value::Kind::number) {
      has_numbers = true;
    } else if (value.kind == Value::Kind::text && !has_words) {
      note_text(value.cell.text, offset);
    }
  }

  bool has_numbers = false;
  bool has_words = false;  // ordinary text, after which lookalikes are only text too
  std::optional<Sample> first_text;
  std::optional<Sample> first_lookalike;

 private:
  void note_text(View text, size_t offset) {
    const Likeness likeness = likeness_of(text);
    const auto sample = [&] {
      return Sample{offset, std::string(text.substr(0, BadRecord::kMostQuoted)), likeness};
    };
    if (!first_text) first_text = sample();
    if (likeness == Likeness::words) {
      has_words = true;
    } else if (likeness != Likeness::harmless && !first_lookalike) {
      first_lookalike = sample();
    }
  }
};

}  // namespace streamsort
