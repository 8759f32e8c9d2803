#include "files/sample.h"

#include <map>
#include <string>

#include "files/proxies.h"
#include "files/stretch.h"

namespace streamsort {
namespace {

constexpr size_t kStretches = 32;
constexpr uint64_t kStretchSize = 2 << 10;

}  // namespace

LineSample sample_lines(const JoinedFiles& files, const Encoder& encoder) {
  const uint64_t step = files.size() / kStretches + 1;
  const uint64_t size = std::min(step, kStretchSize);
  uint64_t looked_at = 0, lines = 0, line_bytes = 0, frame_bytes = 0, largest_tie = 0;
  std::map<std::string, uint64_t> ties;
  for (uint64_t start = 0; start < files.size(); start += step) {
    Stretch stretch(files, start, start + size, encoder, false);
    while (stretch.load_frames()) {
      stretch.take_block().for_each([&](const Frame& frame) {
        frame_bytes += frame.whole().size();
        if (frame.key_size < kProxyKeySize) return;
        const std::string start_of_key(frame.key().first(kProxyKeySize));
        largest_tie = std::max(largest_tie, ++ties[start_of_key]);
      });
    }
    looked_at += size;
    lines += stretch.lines();
    line_bytes += stretch.bytes();
  }
  const double lines_per_byte = static_cast<double>(lines) / looked_at;
  const double frame_bytes_per_byte = static_cast<double>(frame_bytes) / line_bytes;
  return {
      .lines_per_byte = lines_per_byte,
      .mean_length = static_cast<double>(line_bytes) / lines,
      .room_per_byte = frame_bytes_per_byte + lines_per_byte * MapBuffer::kRoomBesideFrame,
      .mostly_ties = largest_tie > 1 && largest_tie > lines / 2,
  };
}

}  // namespace streamsort
