#include "block.h"

namespace streamsort {
namespace {

constexpr size_t kMaxBlock = 0xF0000000;  // offsets and sizes are 32 bits

}  // namespace

Block::Block(Bytes stored) : bytes_(std::move(stored)) {
  for (size_t offset = 0; offset < bytes_.size();) {
    const Frame frame(bytes_.data() + offset);  // a cut header reads into the padding
    const size_t size = static_cast<size_t>(frame.bytes - frame.start) + frame.size;
    if (size > bytes_.size() - offset || frame.key_size > frame.size ||
        frame.data_start > frame.size || frame.copies == 0) {
      throw std::invalid_argument("malformed block");
    }
    note(offset, size, frame.copies);
    offset += size;
  }
}

char* Block::add_long(size_t size, size_t key_size, size_t data_start) {
  if (bytes_.size() + size > kMaxBlock) throw BadRecord("the record and its keys pass 3.75 GiB");
  note(bytes_.size(), Frame::kLongHeader + size, 1);
  const uint32_t header[] = {Frame::kLong | 1 << 24, static_cast<uint32_t>(size),
                             static_cast<uint32_t>(key_size), static_cast<uint32_t>(data_start)};
  char* at = bytes_.extend(Frame::kLongHeader + size);
  store(at, header);
  return at + Frame::kLongHeader;
}

Block frame_at(const Block& block, size_t offset) {
  const Frame frame(block.view().data() + offset);
  Block alone(frame.whole().size());
  alone.add(frame, frame.copies);
  return alone;
}

Bytes render(const Block& block) {
  Bytes out(block.weight());
  block.for_each([&](const Frame& frame) { append_data(frame, out); });
  return out;
}

}  // namespace streamsort
