// A block: frames laid end to end, and the unit in which records pass between stages and threads.
// Only the stage that makes a block changes it, and every frame in it is well formed.
#pragma once

#include <memory>
#include <vector>

#include "base/frame.h"
#include "base/memory.h"

namespace streamsort {

class Block {
 public:
  // Frames between two marks, which are the offsets that a search bisects.
  static constexpr size_t kMarkEvery = 16;

  // The slack keeps the frame that passes `size` from moving the block.
  explicit Block(size_t size) : bytes_(size + std::min(size, kSlack)) {}
  // Takes frames that were stored. Throws std::invalid_argument unless they are well formed.
  explicit Block(Bytes stored);

  PaddedView view() const { return bytes_.view(); }
  bool empty() const { return frames_ == 0; }
  size_t records() const { return records_; }
  // The size that the block would have with every copy written out.
  size_t weight() const { return weight_; }
  const std::vector<uint32_t>& marks() const { return marks_; }
  Frame last() const { return Frame(bytes_.data() + last_); }
  // A merge passes such a block on as it is, and never copies its record.
  bool is_one_long_record() const {
    return records_ == 1 && last().data().size() > kLargestOrdinaryRecord;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    const char* const end = end_of(view());
    for (const char* at = bytes_.data(); at < end;) {
      const Frame frame(at);
      at = frame.end();
      visit(frame);
    }
  }

  // Adds a frame of `head`, `data` and `tail`. Its key is `head` and `overlap` more bytes.
  [[gnu::always_inline]] void add(PaddedView head, size_t overlap, PaddedView data,
                                  View tail = {}) {
    const size_t size = head.size() + data.size() + tail.size();
    char* at = size < Frame::kLongMark ? add_short(size, head.size() + overlap, head.size())
                                       : add_long(size, head.size() + overlap, head.size());
    if (!head.empty()) at = copy_padded(at, head);
    at = copy_padded(at, data);
    if (!tail.empty()) copy_bytes(at, tail.data(), tail.size());
  }

  // Adds a frame with no key, whose data the caller then writes.
  [[gnu::always_inline]] char* add_unkeyed(size_t size) {
    return size < Frame::kLongMark ? add_short(size, 0, 0) : add_long(size, 0, 0);
  }

  [[gnu::always_inline]] void add(const Frame& frame, uint32_t copies) {
    const PaddedView whole = frame.whole();
    count_frame(bytes_.size(), whole.size(), copies);
    char* at = bytes_.extend(whole.size());
    copy_padded(at, whole);
    at[Frame::kCopiesAt] = static_cast<char>(copies);
  }

  // These make a frame in place, which saves a copy. The caller appends its key and then its data
  // to the bytes that the first gives, and `key_end` is their size between the two.
  [[gnu::always_inline]] Bytes& open_frame() {
    open_ = bytes_.size();
    bytes_.extend(Frame::kShortHeader);
    return bytes_;
  }
  [[gnu::always_inline]] void close_frame(size_t key_end) { close_frame(key_end, key_end); }
  [[gnu::always_inline]] void close_frame(size_t key_end, size_t head_end) {
    const size_t start = open_ + Frame::kShortHeader;
    const size_t size = bytes_.size() - start;
    if (size >= Frame::kLongMark) [[unlikely]] {
      close_long_frame(size, key_end - start, head_end - start);
      return;
    }
    count_frame(open_, Frame::kShortHeader + size, 1);
    Frame::write_short_header(bytes_.data() + open_, size, key_end - start, head_end - start);
  }
  // Or the caller appends only a head, and this adds `data` as `add` does.
  [[gnu::always_inline]] void close_frame_with(size_t overlap, PaddedView data) {
    const size_t head_size = bytes_.size() - open_ - Frame::kShortHeader;
    const size_t size = head_size + data.size();
    if (size < Frame::kLongMark) {
      count_frame(open_, Frame::kShortHeader + size, 1);
      Frame::write_short_header(bytes_.data() + open_, size, head_size + overlap, head_size);
    } else {
      close_long_frame(size, head_size + overlap, head_size);
    }
    copy_padded(bytes_.extend(data.size()), data);
  }
  void abandon_frame() { bytes_.truncate(open_); }

  // Counts `frame` as a copy of the last one, if it is one and the count has room.
  bool repeat_last(const Frame& frame) {
    const Frame previous = last();
    if (previous.copies + frame.copies > Frame::kMaxCopies || previous.key_size != frame.key_size ||
        previous.data_start != frame.data_start ||
        !same_bytes(previous.contents(), frame.contents())) {
      return false;
    }
    bytes_.data()[last_ + Frame::kCopiesAt] = static_cast<char>(previous.copies + frame.copies);
    records_ += frame.copies;
    weight_ += frame.copies * frame.whole().size();
    return true;
  }

 private:
  static constexpr size_t kSlack = 1024;

  [[gnu::always_inline]] void count_frame(size_t offset, size_t size, uint32_t copies) {
    if (frames_++ % kMarkEvery == 0) marks_.push_back(static_cast<uint32_t>(offset));
    last_ = offset;
    records_ += copies;
    weight_ += copies * size;
  }

  [[gnu::always_inline]] char* add_short(size_t size, size_t key_size, size_t data_start) {
    count_frame(bytes_.size(), Frame::kShortHeader + size, 1);
    char* at = bytes_.extend(Frame::kShortHeader + size);
    return Frame::write_short_header(at, size, key_size, data_start);
  }

  char* add_long(size_t size, size_t key_size, size_t data_start);
  void close_long_frame(size_t size, size_t key_size, size_t data_start);

  Bytes bytes_;
  std::vector<uint32_t> marks_;
  size_t frames_ = 0;
  size_t records_ = 0;
  size_t weight_ = 0;
  size_t last_ = 0;  // the offset of the last frame
  size_t open_ = 0;  // and of one that is being made in place
};

using SharedBlock = std::shared_ptr<const Block>;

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
  std::vector<Block> take_full();
  std::vector<Block> take_all();

 private:
  size_t block_size_;
  std::vector<Block> blocks_;
};

// Appends the frame's record, once for each copy.
inline void append_data(const Frame& frame, Bytes& out) {
  char* at = out.extend(frame.copies * frame.data().size());
  for (uint32_t copy = 0; copy < frame.copies; ++copy) at = copy_padded(at, frame.data());
}

// The records of a block, as they are written.
Bytes render(const Block& block);

// Records as they are written. A long one is not copied, and keeps its block alive instead.
class Piece {
 public:
  explicit Piece(Bytes copied) : copied_(std::move(copied)) {}
  explicit Piece(SharedBlock block);

  View view() const { return long_record_ ? long_record_->last().data() : copied_.view(); }

 private:
  Bytes copied_;
  SharedBlock long_record_;
};

// A block of only the frame that starts at `offset`.
Block frame_at(const Block& block, size_t offset);

}  // namespace streamsort
