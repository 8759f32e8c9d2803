// A stretch: the lines that start between two offsets of some joined files. One thread reads and
// encodes them, a piece at a time, with no need of any other thread or of Python.
//
// Throws FileFault, and BadRecord for a line that is past a limit.
#pragma once

#include "files/joined_files.h"
#include "sort/encoder.h"
#include "sort/map_buffer.h"

namespace streamsort {

class Stretch {
 public:
  // Both references must outlive it. With `as_proxies`, frames are those of files/proxies.h.
  Stretch(const JoinedFiles& files, uint64_t start, uint64_t end, const Encoder& encoder,
          bool as_proxies);

  // Reads and encodes more, unless frames are waiting. False at the end.
  bool load_frames();
  // Adds frames, and returns after some megabytes so that progress shows. True if it can go on.
  bool pour_into(MapBuffer& buffer);
  // For a frame that no buffer can hold. There must be one.
  Block take_frame();
  // The next frames. There must be some, and no others of their block may have been taken.
  Block take_block() { return *std::exchange(block_, std::nullopt); }

  // The offset of the first line that has not been encoded.
  uint64_t next_line() const { return next_line_; }
  // These count what has been encoded so far.
  uint64_t lines() const { return lines_; }
  uint64_t bytes() const { return bytes_; }
  // What those two have gained since the last call.
  std::pair<uint64_t, uint64_t> take_progress();
  size_t line_size_bound() const { return line_size_bound_; }

 private:
  void skip_to_first_line();
  void read_until_a_line_ends();
  void encode();

  const JoinedFiles& files_;
  const Encoder& encoder_;
  const bool as_proxies_;
  const uint64_t end_;

  uint64_t next_line_;
  bool is_at_a_line_;
  Bytes text_;
  size_t encoded_ = 0;  // bytes of the text
  std::optional<Block> block_;
  size_t taken_ = 0;  // bytes of the block

  uint64_t lines_ = 0;
  uint64_t bytes_ = 0;
  std::pair<uint64_t, uint64_t> reported_;
  size_t line_size_bound_ = 0;
};

}  // namespace streamsort
