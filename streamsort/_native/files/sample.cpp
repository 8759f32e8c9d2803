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

}  // namespace

LineSample sample_lines(const JoinedFiles& files, const Encoder& encoder) {
  const uint64_t size = std::min(files.size() / kStretches + 1, kStretchSize);
  Counts all;
  double least_room_per_byte = std::numeric_limits<double>::max();
  std::map<std::string, uint64_t> ties;
  uint64_t largest_tie = 0;
  for (size_t i = 0; i < kStretches; ++i) {
    const uint64_t start = (files.size() - size) * i / (kStretches - 1);
    Stretch stretch(files, start, start + size, encoder, false);
    uint64_t frame_bytes = 0;
    while (stretch.load_frames()) {
      stretch.take_block().for_each([&](const Frame& frame) {
        frame_bytes += frame.whole().size();
        if (frame.key_size < kProxyKeySize) return;
        const std::string start_of_key(frame.key().first(kProxyKeySize));
        largest_tie = std::max(largest_tie, ++ties[start_of_key]);
      });
    }
    const Counts here{size, stretch.lines(), stretch.bytes(), frame_bytes};
    least_room_per_byte = std::min(least_room_per_byte, here.room_per_byte());
    all += here;
  }
  return {
      .lines_per_byte = all.lines_per_byte(),
      .mean_length = static_cast<double>(all.line_bytes) / all.lines,
      .room_per_byte = all.room_per_byte(),
      .least_room_per_byte = least_room_per_byte,
      .mostly_ties = largest_tie > 1 && largest_tie > all.lines / 2,
  };
}

}  // namespace streamsort
