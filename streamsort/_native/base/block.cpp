#include "base/block.h"

#include "base/bad_record.h"

namespace streamsort {
namespace {

constexpr size_t kMaxBlock = 0xF0000000;  // offsets and sizes are 32 bits

void require_room(size_t size) {
  if (size > kMaxBlock) throw BadRecord("the record and its keys pass 3.75 GiB");
}

}  // namespace

Block::Block(Bytes stored) : bytes_(std::move(stored)) {
  for (size_t offset = 0; offset < bytes_.size();) {
    const Frame frame(bytes_.data() + offset);  // a cut header reads into the padding
    const size_t size = frame.header_size() + frame.size;
    if (size > bytes_.size() - offset || frame.key_size > frame.size ||
        frame.data_start > frame.size || frame.copies == 0) {
      throw std::invalid_argument("malformed block");
    }
    count_frame(offset, size, frame.copies);
    offset += size;
  }
}

char* Block::add_long(size_t size, size_t key_size, size_t data_start) {
  require_room(bytes_.size() + size);
  count_frame(bytes_.size(), Frame::kLongHeader + size, 1);
  char* at = bytes_.extend(Frame::kLongHeader + size);
  return Frame::write_long_header(at, size, key_size, data_start);
}

// What has been appended so far moves up, to make room for the longer header.
void Block::close_long_frame(size_t size, size_t key_size, size_t data_start) {
  require_room(open_ + size);
  count_frame(open_, Frame::kLongHeader + size, 1);
  const size_t appended = bytes_.size() - open_ - Frame::kShortHeader;
  bytes_.extend(Frame::kLongHeader - Frame::kShortHeader);
  char* const at = bytes_.data() + open_;
  std::memmove(at + Frame::kLongHeader, at + Frame::kShortHeader, appended);
  Frame::write_long_header(at, size, key_size, data_start);
}

std::vector<Block> BlockList::take_full() {
  std::vector<Block> full = take_all();
  if (!full.empty()) {
    blocks_.push_back(std::move(full.back()));
    full.pop_back();
  }
  return full;
}

std::vector<Block> BlockList::take_all() {
  if (!blocks_.empty() && blocks_.back().empty()) blocks_.pop_back();
  return std::exchange(blocks_, {});
}

Bytes render(const Block& block) {
  Bytes out(block.weight());
  block.for_each([&](const Frame& frame) { append_data(frame, out); });
  return out;
}

Piece::Piece(SharedBlock block) {
  if (block->is_one_long_record()) {
    long_record_ = std::move(block);
  } else {
    copied_ = render(*block);
  }
}

Block frame_at(const Block& block, size_t offset) {
  const Frame frame(block.view().data() + offset);
  Block alone(frame.whole().size());
  alone.add(frame, frame.copies);
  return alone;
}

}  // namespace streamsort
