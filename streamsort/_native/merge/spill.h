// Writing a run to a file, and reading it back. A run is a sequence of headers, each with its
// block.
//
// A block may be stored compressed, or else is front-coded if that is worthwhile. Its checksum is
// seeded by its size and offset, so that one in the wrong place fails too. The format is private to
// a run of the program.
#pragma once

#include "sort/map_buffer.h"

namespace streamsort {

struct SpillHeader {
  uint64_t checksum;
  uint32_t stored_size;
  uint32_t size;
};

// Throws std::system_error if the file cannot be written.
class SpillWriter {
 public:
  // The file's position is `offset`.
  SpillWriter(int descriptor, uint64_t offset) : descriptor_(descriptor), offset_(offset) {}

  void add(const Block& block);
  void add_stored(const Block& block, View stored);
  void add_sorted(const MapBuffer& buffer, size_t block_size);
  void flush() { write_with_unwritten({}); }

  // Where the next block's header goes.
  uint64_t offset() const { return offset_; }
  size_t largest_block() const { return largest_block_; }
  size_t largest_ordinary_block() const { return largest_ordinary_block_; }
  size_t records() const { return records_; }

 private:
  void write_with_unwritten(View stored);

  int descriptor_;
  uint64_t offset_;
  Bytes unwritten_;  // too little to be worth a write
  size_t largest_block_ = 0;
  size_t largest_ordinary_block_ = 0;  // of those that are not one long record
  size_t records_ = 0;
};

// Throws std::system_error if the file cannot be read, and std::invalid_argument if it is damaged.
class SpillReader {
 public:
  // If it `frees`, the disk space under what has been read is given back, where the system can.
  SpillReader(uint64_t start, uint64_t end, size_t largest_block, bool frees)
      : offset_(start), end_(end), largest_block_(largest_block), kept_from_(frees ? start : end) {}

  // Where the next block's header is.
  uint64_t offset() const { return offset_; }
  // The next block as it was stored, and its true size.
  std::pair<Bytes, size_t> read_stored(int descriptor);
  // The same, if it was stored with no codec.
  Block read(int descriptor);

 private:
  void free_what_was_read(int descriptor);

  uint64_t offset_;
  uint64_t end_;
  size_t largest_block_;
  uint64_t kept_from_;
  std::optional<SpillHeader> header_;  // the next, fetched in the same read as the block before it
};

}  // namespace streamsort
