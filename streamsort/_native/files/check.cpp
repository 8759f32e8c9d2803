#include "files/check.h"

#include "files/stretch.h"
#include "merge/ascent.h"

namespace streamsort {
namespace {

View line_at(const Block& block, size_t index) {
  const char* at = block.view().data();
  for (; index > 0; --index) at = Frame(at).end();
  return Frame(at).data();
}

Checked check(Stretch& stretch, Ascent& ascent, bool strict) {
  for (uint64_t lines = 0; stretch.load_frames(); lines = stretch.lines()) {
    const auto block = std::make_shared<const Block>(stretch.take_block());
    if (const std::optional<size_t> index = ascent.find_descent(block, strict)) {
      return {std::string(line_at(*block, *index)), lines + *index, stretch.bytes()};
    }
  }
  return {std::nullopt, stretch.lines(), stretch.bytes()};
}

}  // namespace

Checked check_stretch(const JoinedFiles& files, uint64_t start, uint64_t end,
                      const Encoder& encoder, bool strict) {
  Ascent ascent;
  Stretch stretch(files, start, end, encoder, false);
  Checked checked = check(stretch, ascent, strict);
  if (checked.lines > 0 && !checked.descent) {
    Stretch one_more(files, stretch.next_line(), stretch.next_line() + 1, encoder, false);
    checked.descent = check(one_more, ascent, strict).descent;
  }
  return checked;
}

}  // namespace streamsort
