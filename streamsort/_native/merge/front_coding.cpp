#include "merge/front_coding.h"

#include <stdexcept>

namespace streamsort {
namespace {

constexpr size_t kMostShared = UINT8_MAX;
constexpr size_t kCountsSize = 2;
constexpr size_t kSampledFrames = 32;
// Below this saving for each frame, coding costs more time than the smaller spill gives back.
constexpr size_t kWorthwhileSaving = 32;

size_t shared(PaddedView a, PaddedView b) { return common_prefix(a.substr(0, kMostShared), b); }

bool is_worthwhile(const Block& block) {
  size_t frames = 0;
  size_t saved = 0;
  Frame previous(block.view().data());
  for (; frames < kSampledFrames && previous.end() < end_of(block.view()); ++frames) {
    const Frame frame(previous.end());
    saved += shared(frame.head(), previous.head()) + shared(frame.data(), previous.data());
    previous = frame;
  }
  return saved > kWorthwhileSaving * frames;
}

// Moves the size of a long header, which the padding allows, to save a branch.
char* copy_header(char* to, const Frame& frame) {
  std::memcpy(to, frame.start, Frame::kLongHeader);
  return to + frame.header_size();
}

}  // namespace

std::optional<Bytes> front_code(const Block& block) {
  if (block.empty() || !is_worthwhile(block)) return {};
  Bytes coded(block.view().size());
  PaddedView last_head;
  PaddedView last_data;
  block.for_each([&](const Frame& frame) {
    const size_t in_head = shared(frame.head(), last_head);
    const size_t in_data = shared(frame.data(), last_data);
    char* at = coded.extend(frame.whole().size() + kCountsSize - in_head - in_data);
    at = copy_header(at, frame);
    *at++ = static_cast<char>(in_head);
    *at++ = static_cast<char>(in_data);
    at = copy_padded(at, frame.head().after(in_head));
    copy_padded(at, frame.data().after(in_data));
    last_head = frame.head();
    last_data = frame.data();
  });
  if (coded.size() >= block.view().size()) return {};
  return coded;
}

Block front_decode(const Bytes& coded, size_t size) {
  Bytes frames(size);  // never grows, so the views of the last frame stay good
  PaddedView last_head;
  PaddedView last_data;
  for (PaddedView rest = coded.view(); !rest.empty();) {
    const Frame frame(rest.data());  // a cut header, and the counts, read into the padding
    const size_t header_size = frame.header_size();
    const size_t in_head = static_cast<uint8_t>(frame.bytes[0]);
    const size_t in_data = static_cast<uint8_t>(frame.bytes[1]);
    const size_t head_size = frame.data_start;
    const size_t data_size = frame.size - head_size;
    if (head_size > frame.size || in_head > std::min(head_size, last_head.size()) ||
        in_data > std::min(data_size, last_data.size()) ||
        header_size + kCountsSize + frame.size - in_head - in_data > rest.size() ||
        header_size + frame.size > size - frames.size()) {
      throw std::invalid_argument("malformed block");
    }
    rest.remove_prefix(header_size + kCountsSize);
    char* to = copy_header(frames.extend(header_size + frame.size), frame);
    const auto restore = [&](PaddedView& last, size_t kept, size_t part_size) {
      if (kept > 0) copy_padded(to, last.first(kept));
      copy_padded(to + kept, rest.first(part_size - kept));
      rest.remove_prefix(part_size - kept);
      last = frames.view().part({to, part_size});
      to += part_size;
    };
    if (head_size > 0) restore(last_head, in_head, head_size);
    restore(last_data, in_data, data_size);
  }
  return Block(std::move(frames));
}

}  // namespace streamsort
