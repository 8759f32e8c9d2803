#include "files/stretch.h"

#include "files/proxies.h"

namespace streamsort {
namespace {

// A piece and its frames stay in the L2 cache until they reach the map buffer.
constexpr size_t kPiece = 128 << 10;
constexpr size_t kBlockSize = kPiece * 3 / 2;
constexpr size_t kLeastRead = 4 << 10;  // for the end of one line, which is mostly near
constexpr size_t kMostInOnePour = 16 << 20;
constexpr size_t kLongText = kPiece + 2 * kLargestOrdinaryRecord;

}  // namespace

Stretch::Stretch(const JoinedFiles& files, uint64_t start, uint64_t end, const Encoder& encoder,
                 bool as_proxies)
    : files_(files),
      encoder_(encoder),
      as_proxies_(as_proxies),
      end_(std::min(end, files.size())),
      next_line_(start),
      is_at_a_line_(start == 0),
      text_(kPiece + kLeastRead) {}

bool Stretch::load_frames() {
  if (!is_at_a_line_) skip_to_first_line();
  while (!block_ || taken_ == block_->view().size()) {
    block_.reset();
    if (next_line_ >= end_) return false;
    if (text_.view().find(files_.terminator(), encoded_) == View::npos) read_until_a_line_ends();
    encode();
  }
  return true;
}

bool Stretch::pour_into(MapBuffer& buffer) {
  for (const uint64_t pause = bytes_ + kMostInOnePour; load_frames();) {
    taken_ = buffer.add(*block_, taken_);
    if (taken_ < block_->view().size()) break;
    if (bytes_ >= pause) return true;
  }
  return false;
}

std::pair<uint64_t, uint64_t> Stretch::take_progress() {
  const auto [lines, bytes] = std::exchange(reported_, {lines_, bytes_});
  return {lines_ - lines, bytes_ - bytes};
}

Block Stretch::take_frame() {
  if (block_.value().records() == 1) return take_block();
  Block alone = frame_at(*block_, taken_);
  taken_ += alone.view().size();
  return alone;
}

// A line starts wherever the byte before is a terminator.
void Stretch::skip_to_first_line() {
  for (size_t size = kLeastRead; !is_at_a_line_ && next_line_ < end_;
       size = std::min(2 * size, kPiece)) {
    files_.read(next_line_ - 1, std::min<uint64_t>(size, end_ - next_line_), text_);
    const size_t found = text_.view().find(files_.terminator());
    is_at_a_line_ = found != View::npos;
    next_line_ += is_at_a_line_ ? found : text_.size();
    text_.clear();
  }
}

void Stretch::read_until_a_line_ends() {
  const size_t left = text_.size() - encoded_;
  std::memmove(text_.data(), text_.data() + encoded_, left);
  text_.truncate(left);
  encoded_ = 0;
  for (size_t found = View::npos; found == View::npos;) {
    const size_t searched = text_.size();
    const uint64_t offset = next_line_ + searched;
    if (offset == files_.size()) throw files_.changed_at(offset - 1);
    // Past the end, only the rest of one line is wanted.
    const bool is_past_end = offset >= end_;
    const uint64_t wanted = is_past_end ? std::max(searched, kLeastRead) : end_ - offset;
    files_.read(offset, std::min<uint64_t>({wanted, kPiece, files_.size() - offset}), text_);
    found = text_.view().find(files_.terminator(), searched);
    if (is_past_end && found != View::npos) text_.truncate(found + 1);
    check_record_size(text_.size());
  }
  line_size_bound_ = std::max(line_size_bound_, text_.size());
  if (text_.size() > kLongText) keep_memory_of_long_records();
}

void Stretch::encode() {
  const PaddedView text = text_.view().after(encoded_);
  auto [block, used] = as_proxies_ ? encode_proxies(encoder_, text, next_line_, kBlockSize)
                                   : encoder_.encode(text, kBlockSize);
  encoded_ += used;
  next_line_ += used;
  bytes_ += used;
  lines_ += block.records();
  block_ = std::move(block);
  taken_ = 0;
}

}  // namespace streamsort
