#include "files/sample.h"

#include <limits>
#include <map>
#include <string>

#include "files/proxies.h"
#include "files/stretch.h"

namespace streamsort {
namespace {

constexpr size_t kStretches = 32;
constexpr uint64_t kStretchSize = 2 << 10;
// Those find too few of very long lines to compare, so the start of the files is added.
constexpr uint64_t kEnoughToCompare = 16;
constexpr uint64_t kSizeOfStart = 512 << 10;

struct Counts {
  uint64_t looked_at = 0;
  uint64_t lines = 0;
  uint64_t line_bytes = 0;
  uint64_t frame_bytes = 0;

  void operator+=(const Counts& other) {
    looked_at += other.looked_at;
    lines += other.lines;
    line_bytes += other.line_bytes;
    frame_bytes += other.frame_bytes;
  }
  double lines_per_byte() const { return static_cast<double>(lines) / looked_at; }
  double room_per_byte() const {
    const double for_frames = lines > 0 ? static_cast<double>(frame_bytes) / line_bytes : 1;
    return for_frames + lines_per_byte() * MapBuffer::kRoomBesideFrame;
  }
};

class Sampler {
 public:
  Sampler(const JoinedFiles& files, const Encoder& encoder) : files_(files), encoder_(encoder) {}

  Counts look_at(uint64_t start, uint64_t size) {
    Stretch stretch(files_, start, start + size, encoder_, false);
    uint64_t frame_bytes = 0;
    while (stretch.load_frames()) {
      stretch.take_block().for_each([&](const Frame& frame) {
        frame_bytes += frame.whole().size();
        note_key(frame.key());
      });
    }
    return {size, stretch.lines(), stretch.bytes(), frame_bytes};
  }

  bool found_mostly_ties() const { return largest_tie_ > 1 && largest_tie_ > keys_ / 2; }

 private:
  void note_key(View key) {
    ++keys_;
    if (key.size() < kProxyKeySize) return;
    largest_tie_ = std::max(largest_tie_, ++ties_[std::string(key.substr(0, kProxyKeySize))]);
  }

  const JoinedFiles& files_;
  const Encoder& encoder_;
  std::map<std::string, uint64_t> ties_;
  uint64_t largest_tie_ = 0;
  uint64_t keys_ = 0;
};

}  // namespace

LineSample sample_lines(const JoinedFiles& files, const Encoder& encoder) {
  const uint64_t size = std::min(files.size() / kStretches + 1, kStretchSize);
  Sampler sampler(files, encoder);
  Counts all;
  double least_room_per_byte = std::numeric_limits<double>::max();
  for (size_t i = 0; i < kStretches; ++i) {
    const Counts here = sampler.look_at((files.size() - size) * i / (kStretches - 1), size);
    least_room_per_byte = std::min(least_room_per_byte, here.room_per_byte());
    all += here;
  }
  if (all.lines < kEnoughToCompare) sampler.look_at(size, kSizeOfStart);
  return {
      .lines_per_byte = all.lines_per_byte(),
      .mean_length = static_cast<double>(all.line_bytes) / all.lines,
      .room_per_byte = all.room_per_byte(),
      .least_room_per_byte = least_room_per_byte,
      .mostly_ties = sampler.found_mostly_ties(),
  };
}

}  // namespace streamsort
