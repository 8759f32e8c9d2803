#include "front_coding.h"

namespace streamsort {
namespace {

constexpr size_t kMostShared = 255;
constexpr size_t kSampledFrames = 32;
// Below this saving for each frame, coding costs more time than the smaller spill gives back.
constexpr size_t kWorthwhile = 32;

View head(const Frame& frame) { return {frame.bytes, frame.data_start}; }

size_t shared(View a, View b) { return common_prefix(a.substr(0, kMostShared), b); }

bool is_worthwhile(const Block& block) {
  size_t frames = 0, saved = 0;
  Frame previous(block.view().data());
  for (; frames < kSampledFrames && previous.end() < end_of(block.view()); ++frames) {
    const Frame frame(previous.end());
    saved += shared(head(frame), head(previous)) + shared(frame.data(), previous.data());
    previous = frame;
  }
  return saved > kWorthwhile * frames;
}

}  // namespace

std::optional<Bytes> front_code(const Block& block) {
  if (block.empty() || !is_worthwhile(block)) return {};
  Bytes coded(block.view().size());
  View last_head, last_data;
  block.for_each([&](const Frame& frame) {
    const size_t in_head = shared(head(frame), last_head),
                 in_data = shared(frame.data(), last_data);
    last_head = head(frame), last_data = frame.data();
    const size_t header = frame.bytes - frame.start;
    char* at = coded.extend(header + 2 + frame.size - in_head - in_data);
    std::memcpy(at, frame.start, Frame::kLongHeader);
    at += header;
    *at++ = static_cast<char>(in_head), *at++ = static_cast<char>(in_data);
    at = copy_padded(at, last_head.substr(in_head));
    copy_padded(at, last_data.substr(in_data));
  });
  if (coded.size() >= block.view().size()) return {};
  return coded;
}

Block front_decode(const Bytes& coded, size_t size) {
  Bytes frames(size);
  View last_head = "", last_data = "";
  for (const char *at = coded.data(), *end = end_of(coded.view()); at < end;) {
    const Frame frame(at);  // a cut header reads into the padding
    const size_t header = frame.bytes - at;
    const size_t in_head = static_cast<uint8_t>(at[header]);
    const size_t in_data = static_cast<uint8_t>(at[header + 1]);
    if (frame.data_start > frame.size || in_head > std::min(head(frame).size(), last_head.size()) ||
        in_data > std::min(frame.data().size(), last_data.size()) ||
        header + 2 + frame.size - in_head - in_data > static_cast<size_t>(end - at) ||
        header + frame.size > size - frames.size()) {
      throw std::invalid_argument("malformed block");
    }
    char* to = frames.extend(header + frame.size);
    std::memcpy(to, at, Frame::kLongHeader);
    to += header, at += header + 2;
    const auto restore = [&](View& last, size_t kept, size_t part_size) {
      if (kept) copy_padded(to, last.substr(0, kept));
      copy_padded(to + kept, {at, part_size - kept});
      last = {to, part_size}, to += part_size, at += part_size - kept;
    };
    if (frame.data_start) restore(last_head, in_head, frame.data_start);
    restore(last_data, in_data, frame.size - frame.data_start);
  }
  return Block(std::move(frames));
}

}  // namespace streamsort
