// A frame: one record as it passes between stages, with its sort key.
//
// A frame is a header and `size` bytes. Its key is bytes [0, key_size) and compares with memcmp.
// Its data is bytes [data_start, size) and is what gets written; the bytes before that are its
// head. Key and data may overlap, so a key that is the start of the record costs nothing.
// `copies` counts identical neighbours. Frames lie only in padded memory.
//
//   short header:  u8 size (under 255), u8 key_size, u8 data_start, u8 copies
//   long header:   u8 255, two zero bytes, u8 copies, u32 size, u32 key_size, u32 data_start
#pragma once

#include "base/padded.h"

namespace streamsort {

struct Frame {
  static constexpr uint8_t kLongMark = 255;
  static constexpr uint32_t kMaxCopies = 255;
  static constexpr size_t kShortHeader = 4;
  static constexpr size_t kLongHeader = 16;
  static constexpr size_t kCopiesAt = 3;

  explicit Frame(const char* at) : start(at), copies(static_cast<uint8_t>(at[kCopiesAt])) {
    const auto* header = reinterpret_cast<const uint8_t*>(at);
    if (__builtin_expect(header[0] != kLongMark, 1)) {
      bytes = at + kShortHeader;
      size = header[0];
      key_size = header[1];
      data_start = header[2];
    } else {
      bytes = at + kLongHeader;
      size = load<uint32_t>(at + 4);
      key_size = load<uint32_t>(at + 8);
      data_start = load<uint32_t>(at + 12);
    }
  }

  // These write the header of a frame with one copy, and return where its bytes go.
  static char* write_short_header(char* at, uint32_t size, uint32_t key_size, uint32_t data_start) {
    store(at, size | key_size << 8 | data_start << 16 | kOneCopy);
    return at + kShortHeader;
  }
  static char* write_long_header(char* at, uint32_t size, uint32_t key_size, uint32_t data_start) {
    const uint32_t header[] = {kLongMark | kOneCopy, size, key_size, data_start};
    store(at, header);
    return at + kLongHeader;
  }

  size_t header_size() const { return bytes - start; }
  const char* end() const { return bytes + size; }
  PaddedView whole() const { return PaddedView::of_padded_memory(start, end() - start); }
  PaddedView contents() const { return PaddedView::of_padded_memory(bytes, size); }
  PaddedView key() const { return PaddedView::of_padded_memory(bytes, key_size); }
  PaddedView head() const { return contents().first(data_start); }
  PaddedView data() const { return contents().after(data_start); }

  const char* start;  // of the header
  const char* bytes;  // after the header
  uint32_t copies;
  uint32_t size;
  uint32_t key_size;
  uint32_t data_start;

 private:
  static constexpr uint32_t kOneCopy = 1 << 8 * kCopiesAt;
};

}  // namespace streamsort
