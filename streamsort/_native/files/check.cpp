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

}  // namespace

Check::Check(const JoinedFiles& files, uint64_t start, uint64_t end, const Encoder& encoder,
             bool strict) {
  Ascent ascent;
  const auto ascends = [&](Stretch& stretch) {
    const auto block = std::make_shared<const Block>(stretch.take_block());
    const std::optional<size_t> index = ascent.find_descent(block, strict);
    if (index) {
      lines += *index;
      descent = line_at(*block, *index);
    }
    return !index;
  };
  Stretch stretch(files, start, end, encoder, false);
  while (stretch.has_frames() && ascends(stretch)) {
    lines = stretch.lines();
    size = stretch.bytes();
  }
  if (descent || lines == 0) return;
  Stretch following(files, stretch.next_line(), stretch.next_line() + 1, encoder, false);
  if (following.has_frames()) ascends(following);
}

}  // namespace streamsort
