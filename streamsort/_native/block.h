// Frames and blocks: the one shape in which records pass between stages.
//
// A frame is a header and `size` bytes. Its key is bytes [0, key_size) and compares with memcmp.
// Its data is bytes [data_start, size) and is what gets written. The two may overlap, so a key
// that is the start of the record costs nothing. `copies` counts identical neighbours.
//
//   short header:  u8 size (under 255), u8 key_size, u8 data_start, u8 copies
//   long header:   u8 255, two zero bytes, u8 copies, u32 size, u32 key_size, u32 data_start
#pragma once

#include <memory>
#include <vector>

#include "memory.h"

namespace streamsort {

struct Frame {
  static constexpr uint8_t kLong = 255;
  static constexpr uint32_t kMaxCopies = 255;
  static constexpr size_t kShortHeader = 4, kLongHeader = 16, kCopiesAt = 3;

  explicit Frame(const char* at) : start(at), copies(static_cast<uint8_t>(at[kCopiesAt])) {
    const auto* header = reinterpret_cast<const uint8_t*>(at);
    if (__builtin_expect(header[0] != kLong, 1)) {
      bytes = at + kShortHeader, size = header[0], key_size = header[1], data_start = header[2];
    } else {
      bytes = at + kLongHeader, size = load<uint32_t>(at + 4);
      key_size = load<uint32_t>(at + 8), data_start = load<uint32_t>(at + 12);
    }
  }

  View key() const { return {bytes, key_size}; }
  View data() const { return {bytes + data_start, size - data_start}; }
  const char* end() const { return bytes + size; }
  View whole() const { return between(start, end()); }

  const char* start;
  const char* bytes;
  uint32_t copies, size, key_size, data_start;
};

// Frames laid end to end. Only the stage that makes a block changes it.
class Block {
 public:
  // Frames between two marks, which are what a search bisects.
  static constexpr size_t kMarkEvery = 16;

  // The slack keeps the frame that passes `size` from moving the block.
  explicit Block(size_t size) : bytes_(size + std::min<size_t>(size, 1024)) {}
  // Takes frames that were stored. Throws std::invalid_argument unless they are well formed.
  explicit Block(Bytes stored);

  View view() const { return bytes_.view(); }
  bool empty() const { return frames_ == 0; }
  size_t records() const { return records_; }
  // The size that the block would have with every copy written out.
  size_t weight() const { return weight_; }
  const std::vector<uint32_t>& marks() const { return marks_; }
  Frame last() const { return Frame(bytes_.data() + last_); }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const char *at = bytes_.data(), *end = at + bytes_.size(); at < end;) {
      const Frame frame(at);
      at = frame.end();
      visit(frame);
    }
  }

  // Adds a frame of `head`, `data` and `tail`. Its key is `head` and `overlap` more bytes.
  // The first two must be padded.
  void add(View head, size_t overlap, View data, View tail = {}) {
    const size_t size = head.size() + data.size() + tail.size();
    char* at = size < Frame::kLong ? add_short(size, head.size() + overlap, head.size())
                                   : add_long(size, head.size() + overlap, head.size());
    if (!head.empty()) at = copy_padded(at, head);
    at = copy_padded(at, data);
    if (!tail.empty()) copy_bytes(at, tail.data(), tail.size());
  }

  void add(const Frame& frame, uint32_t copies) {
    const View whole = frame.whole();
    note(bytes_.size(), whole.size(), copies);
    char* at = bytes_.extend(whole.size());
    copy_padded(at, whole);
    at[Frame::kCopiesAt] = static_cast<char>(copies);
  }

  // Counts `frame` as a copy of the last one, if it is one and the count has room.
  bool repeat_last(const Frame& frame) {
    const Frame previous = last();
    if (previous.copies + frame.copies > Frame::kMaxCopies || previous.size != frame.size ||
        previous.key_size != frame.key_size || previous.data_start != frame.data_start ||
        common_prefix({previous.bytes, frame.size}, {frame.bytes, frame.size}) != frame.size) {
      return false;
    }
    bytes_.data()[last_ + Frame::kCopiesAt] = static_cast<char>(previous.copies + frame.copies);
    records_ += frame.copies, weight_ += frame.copies * frame.whole().size();
    return true;
  }

 private:
  void note(size_t offset, size_t size, uint32_t copies) {
    if (frames_++ % kMarkEvery == 0) marks_.push_back(static_cast<uint32_t>(offset));
    last_ = offset, records_ += copies, weight_ += copies * size;
  }

  char* add_short(size_t size, size_t key_size, size_t data_start) {
    note(bytes_.size(), Frame::kShortHeader + size, 1);
    char* at = bytes_.extend(Frame::kShortHeader + size);
    store(at, static_cast<uint32_t>(size | key_size << 8 | data_start << 16 | 1 << 24));
    return at + Frame::kShortHeader;
  }

  char* add_long(size_t size, size_t key_size, size_t data_start);

  Bytes bytes_;
  std::vector<uint32_t> marks_;
  size_t frames_ = 0, records_ = 0, weight_ = 0, last_ = 0;
};

// Collects frames into blocks of about one weight.
class BlockList {
 public:
  explicit BlockList(size_t block_size) : block_size_(block_size) {}

  // The block that a frame of about this weight goes in.
  Block& room_for(size_t weight) {
    if (blocks_.empty() ||
        (!blocks_.back().empty() && blocks_.back().weight() + weight > block_size_)) {
      blocks_.emplace_back(block_size_);
    }
    return blocks_.back();
  }

  // All but the block that still has room.
  std::vector<Block> take_full() {
    std::vector<Block> full = take();
    if (!full.empty()) blocks_.push_back(std::move(full.back())), full.pop_back();
    return full;
  }

  std::vector<Block> take() {
    if (!blocks_.empty() && blocks_.back().empty()) blocks_.pop_back();
    return std::exchange(blocks_, {});
  }

 private:
  size_t block_size_;
  std::vector<Block> blocks_;
};

inline void append_data(const Frame& frame, Bytes& out) {
  char* at = out.extend(frame.copies * frame.data().size());
  for (uint32_t copy = 0; copy < frame.copies; ++copy) at = copy_padded(at, frame.data());
}

// The records of a block, as they are written.
Bytes render(const Block& block);
// A block of only the frame that starts at `offset`.
Block frame_at(const Block& block, size_t offset);

}  // namespace streamsort
