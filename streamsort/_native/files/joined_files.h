// Regular files of lines as one text, which any thread may read at any offset.
//
// They are read and never mapped, so one that shrinks is an error and not a crash.
#pragma once

#include <exception>
#include <vector>

#include "base/memory.h"

namespace streamsort {

// The file at `index` cannot be read, for the reason in `code`. With a code of 0, it has changed.
struct FileFault : std::exception {
  FileFault(size_t index, int code) : index(index), code(code) {}

  size_t index;
  int code;
};

class JoinedFiles {
 public:
  explicit JoinedFiles(char terminator) : terminator_(terminator) {}
  JoinedFiles(const JoinedFiles&) = delete;
  JoinedFiles& operator=(const JoinedFiles&) = delete;
  ~JoinedFiles();

  // Adds a file's bytes from `start` to `end`, at least one, and a terminator if they lack it.
  // It keeps a descriptor of its own, which stays open for as long as any thread may use it.
  void add(int descriptor, uint64_t start, uint64_t end);

  char terminator() const { return terminator_; }
  uint64_t size() const { return size_; }
  int descriptor(size_t index) const { return files_.at(index).descriptor; }

  // Appends `size` bytes of the text to `out`.
  void read(uint64_t offset, size_t size, Bytes& out) const;
  // For a reader who finds at `offset` what was not there before.
  FileFault changed_at(uint64_t offset) const { return {index_at(offset), 0}; }

 private:
  struct File {
    int descriptor;
    uint64_t start;   // of the bytes that are taken, in the file
    uint64_t size;    // of those, without an added terminator
    uint64_t offset;  // of those, in the text
  };

  size_t index_at(uint64_t offset) const;
  void read_file(size_t index, uint64_t skipped, size_t size, char* to) const;

  char terminator_;
  std::vector<File> files_;
  uint64_t size_ = 0;
};

}  // namespace streamsort
